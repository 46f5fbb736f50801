import math
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest

from hmmrec.compiled.jit import kernel
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.automaton import build_automaton, next_state
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.ngrams import NgramModel
from tests.lm.helpers import assert_sums_to_one, ngrams_of, saved, sentences


def textbook(corpus, order):
    """Chen and Goodman's recursion over dictionaries."""
    padded = [("<s>", *sentence, "</s>") for sentence in corpus]
    raw = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    preceded = Counter(gram[1:] for gram in raw)
    counts = {g: c if len(g) == order or g[0] == "<s>" else preceded[g] for g, c in raw.items() if g != ("<s>",)}
    discounts = {}
    for n in range(1, order + 1):
        t = Counter(count for gram, count in counts.items() if len(gram) == n)
        y = t[1] / (t[1] + 2 * t[2])
        discounts[n] = [0, 1 - 2 * y * t[2] / t[1], 2 - 3 * y * t[3] / t[2], 3 - 4 * y * t[4] / t[3]]

    def probability(history, word):
        lower = probability(history[1:], word) if history else 1 / (sum(len(g) == 1 for g in counts) + 1)
        seen, taken = [c for g, c in counts.items() if g[:-1] == history], discounts[len(history) + 1]
        count = counts.get((*history, word), 0)
        return (
            (count - taken[min(count, 3)] + sum(taken[min(c, 3)] for c in seen) * lower) / sum(seen) if seen else lower
        )

    return probability


def test_estimate_equals_the_textbook_recursion():
    corpus, test = sentences(0, 600, 300), ("w0", "w1", "w7", "unseen", "w0", "w0", "w2")
    probability, padded = textbook(corpus, 3), ("<s>", *test, "</s>")
    wanted = [math.log(probability(padded[max(0, i - 2) : i], padded[i])) for i in range(1, len(padded))]
    np.testing.assert_allclose(estimate(corpus, 3).token_scores([test]), wanted, atol=1e-5)


@pytest.mark.parametrize("order", [1, 2, 4, 9, 30])
@pytest.mark.parametrize("corpus", [sentences(1), [["a"]], [list("abab")] * 50], ids=["words", "tiny", "repeats"])
def test_any_order_on_any_corpus_is_a_distribution_and_survives_arpa(corpus, order, tmp_path):
    model = estimate(corpus, order)
    assert_sums_to_one(model)
    test = [*sentences(2, 20), list("abba")]
    np.testing.assert_allclose(
        read_arpa(saved(model, tmp_path)).token_scores(test), model.token_scores(test), atol=1e-4
    )


@kernel
def walk(automaton, tokens, scores):
    state = automaton.start
    for i in range(len(tokens)):
        state, scores[i] = next_state(automaton, state, tokens[i])


@pytest.mark.parametrize("order", [2, 3, 6])
def test_scores_equal_kenlm(order, tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="recipes/install_kenlm.sh has not been run")
    path = saved(estimate(sentences(3), order), tmp_path)
    oracle, test = kenlm.Model(str(path)), sentences(4, 50, 60)
    wanted = [math.log(10) * score for s in test for score, *_ in oracle.full_scores(" ".join(s))]
    np.testing.assert_allclose(read_arpa(path).token_scores(test), wanted, atol=1e-4)


@pytest.mark.parametrize("order", [1, 2, 5])
def test_the_automaton_scores_like_the_model_in_any_token_order(order):
    model = estimate(sentences(5), order)
    tokens = sorted(set(model.tokens) - {"<s>", "<unk>"}, reverse=True)
    automaton = build_automaton(model, tokens)
    for sentence in sentences(6, 30, 10):
        scores = np.zeros(len(sentence) + 1)
        walk(automaton, np.array([tokens.index(token) for token in (*sentence, "</s>")]), scores)
        np.testing.assert_allclose(scores, model.token_scores([sentence]), atol=1e-5)


def test_estimate_equals_lmplz(tmp_path):
    if not shutil.which("lmplz"):
        pytest.skip("KenLM's lmplz is not on PATH")
    corpus = sentences(0, 600, 300)
    command, text = (
        ["lmplz", "-o", "3", "-S", "20M", "-T", tmp_path, "--vocab_estimate", "999"],
        "".join(f"{' '.join(s)}\n" for s in corpus),
    )
    (tmp_path / "lm.arpa").write_text(subprocess.run(command, input=text, text=True, capture_output=True).stdout)
    test = sentences(1, 50, 400)
    np.testing.assert_allclose(
        estimate(corpus, 3).token_scores(test), read_arpa(tmp_path / "lm.arpa").token_scores(test), atol=0.02
    )


def test_suffixes_are_the_longest_listed_ones_whether_counted_or_searched():
    counted = estimate(sentences(9), 5)
    searched = NgramModel(counted.tokens, counted.keys, counted.log_probabilities, counted.log_backoffs)
    ngrams = ngrams_of(counted)
    for model in (counted, searched):
        assert [ngrams[node] for node in model.suffixes] == [gram[1:] for gram in ngrams]
