import gzip
import math
import random
from collections import Counter

import numpy as np
import pytest

from hmmrec import HmmrecError
from hmmrec.compiled.jit import kernel
from hmmrec.lm.arpa import read_arpa, write_arpa
from hmmrec.lm.automaton import build_automaton, step
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.mixing import interpolate

PRUNED = """
\\data\\
ngram 1=5
ngram 2=2
ngram 3=2

\\1-grams:
-99\t<s>\t-0.3
-0.6\t</s>
-0.5\ta\t-0.2
-0.7\tb\t-0.1
-1.5\t<unk>

\\2-grams:
-0.2\t<s> a\t-0.15
-0.4\ta b

\\3-grams:
-0.1\t<s> a a
-0.05\tb a b

\\end\\
"""


def sentences(seed, count=300, words=40):
    generator = random.Random(seed)
    vocabulary, weights = [f"w{n}" for n in range(words)], [1 / (n + 1) ** 1.5 for n in range(words)]
    return [generator.choices(vocabulary, weights, k=generator.randint(1, 9)) for _ in range(count)]


def saved(model, tmp_path):
    with (tmp_path / "lm.arpa").open("w", encoding="utf-8") as file:
        write_arpa(model, file)
    return tmp_path / "lm.arpa"


def assert_sums_to_one(model):
    for node in range(0, len(model.keys), 1 + len(model.keys) // 150):
        scores = model.extend(np.full(len(model.tokens), node), np.arange(len(model.tokens)))[1]
        assert np.exp(scores).sum() == pytest.approx(1, abs=1e-4)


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
        state, scores[i] = step(automaton, state, tokens[i])


@pytest.mark.parametrize("order", [2, 3, 6])
def test_scores_equal_kenlm(order, tmp_path):
    kenlm = pytest.importorskip("kenlm", reason="the kenlm extra is not installed")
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


@pytest.mark.parametrize(
    "dialect",
    [
        str,
        lambda text: (
            "written by some tool\n" + text.replace("\t", " ").replace("ngram ", "ngram  ").replace("=", "=   ")
        ),
        lambda text: "\ufeff" + text.replace("\n", " \r\n").replace("<unk>", "<UNK>"),
        lambda text: text.replace("-99", "0").replace("</s>", "</s>\t0").replace("\n\n", "\n"),
        lambda text: text.replace("-99", "-inf").replace("ngram 3=2", "ngram 3=2\nngram 4=0"),
    ],
)
def test_dialects_and_pruned_prefixes(dialect, tmp_path):
    (tmp_path / "lm.arpa.gz").write_bytes(gzip.compress(dialect(PRUNED).encode()))
    scores = read_arpa(tmp_path / "lm.arpa.gz").token_scores([["a", "a"], ["b", "a", "b", "c"]]) / math.log(10)
    np.testing.assert_allclose(scores, [-0.2, -0.1, -0.8, -1.0, -0.6, -0.05, -1.6, -0.6], atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-0.4\ta b", "-0.4\ta", ":16: expected a log probability, 2 tokens"),
        ("-0.4\ta b", "x\ta b", ":16: .*'x'"),
        ("-0.4\ta b", "0.4\ta b", ":16: a log probability must be"),
        ("-0.4\ta b", "nan\ta b", ":16: a log probability must be"),
        ("-0.4\ta b", "-0.4\ta z", ":16: the token 'z' is not among"),
        ("ngram 2=2", "ngram 2=3", ":18: there are 2 2-grams, but the header says 3"),
        ("\\end\\", "", ":22: the file stops"),
        ("\\data\\", "", ": not an ARPA"),
    ],
)
def test_damage_names_its_line(old, new, message, tmp_path):
    (tmp_path / "lm.arpa").write_text(PRUNED.replace(old, new))
    with pytest.raises(HmmrecError, match=f"lm.arpa{message}"):
        read_arpa(tmp_path / "lm.arpa")


def test_interpolation_is_exact_on_listed_ngrams_and_sums_to_one():
    first, second = sentences(7, words=8), sentences(8, words=8)
    models = [estimate(first, 3), estimate(second, 2)]
    mixed = interpolate(models, [0.3, 0.7])
    wanted = 0.3 * np.exp(models[0].token_scores(first)) + 0.7 * np.exp(models[1].token_scores(first))
    np.testing.assert_allclose(np.exp(mixed.token_scores(first)), wanted, rtol=1e-4)
    assert_sums_to_one(mixed)
    assert_sums_to_one(interpolate([models[0], estimate([["x", "w1"]], 4)], [0.5, 0.5]))
