import numpy as np
import pytest

from hmmrec import HmmrecError
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.ngrams import with_backoffs
from hmmrec.lm.pruning import losses_of, prune
from hmmrec.lm.usage import gathered, usage_of
from tests.lm.helpers import assert_same, assert_sums_to_one, distribution, ngrams_of, saved, sentences, table_of


def spelled(seed, count):
    """Letters of a few words: long histories matter, and Kneser-Ney's short ones mislead."""
    words = ["the", "then", "them", "other", "there", "here", "her", "hat", "that"]
    return [list("_".join(words[int(word[1:])] for word in sentence)) for sentence in sentences(seed, count, 9)]


def test_usage_is_that_of_the_chain_written_out():
    model = estimate(sentences(0, 60, 4), 3)
    ngrams, size, start = ngrams_of(model), len(model.tokens), 1 + model.numbers["<s>"]
    predicts = np.zeros((len(ngrams), len(ngrams)))
    for node in range(len(ngrams)):
        predicts[node, model.extend(np.full(size, node), np.arange(size))[0]] = distribution(model, node)
    goes_on = np.eye(len(ngrams))[[start if gram[-1:] == ("</s>",) else node for node, gram in enumerate(ngrams)]]
    usage = usage_of(model)
    np.testing.assert_allclose(usage.as_prediction, usage.as_history @ predicts, atol=1e-6)
    np.testing.assert_allclose(usage.as_history, np.linalg.matrix_power(predicts @ goes_on, 200)[start], atol=2e-3)
    ending = [sum(s for s, g in zip(usage.as_history, ngrams) if g[len(g) - len(gram) :] == gram) for gram in ngrams]
    np.testing.assert_allclose(gathered(model, usage.as_history, np.zeros(len(ngrams), bool)), ending, atol=1e-5)


def test_a_loss_is_the_relative_entropy_of_dropping_that_ngram():
    model = estimate(sentences(1, 60, 12), 3)
    histories = np.random.default_rng(0).random(len(model.keys))
    losses = losses_of(model, histories)
    for node in range(model.first_of_order[3], len(model.keys)):
        without = with_backoffs(model.tokens, np.delete(model.keys, node), np.delete(model.log_probabilities, node))
        before, after = (distribution(some, model.parents[node]) for some in (model, without))
        assert losses[node] == pytest.approx(histories[model.parents[node]] * before @ np.log(before / after), abs=1e-5)


@pytest.mark.parametrize("size", [44, 100, 700])
def test_a_pruned_model_has_its_size_and_its_suffixes_and_sums_to_one(size, tmp_path):
    model = estimate(sentences(2), 4, [f"w{n}" for n in range(41)])
    pruned = prune(model, size=size)
    ngrams = set(ngrams_of(pruned))
    assert 0.9 * size <= len(ngrams) - 1 <= size and pruned.tokens == model.tokens
    assert {gram[1:] for gram in ngrams} <= ngrams <= set(ngrams_of(model))
    assert_sums_to_one(pruned)
    assert_same(read_arpa(saved(pruned, tmp_path)), pruned)


def test_thresholds_and_limits():
    model = estimate(sentences(3), 3)
    sizes = [len(prune(model, threshold=threshold).keys) for threshold in (0, 1e-5, 1e-4, 1)]
    assert len(model.keys) == sizes[0] > sizes[1] > sizes[2] > sizes[3] == 1 + len(model.tokens)
    assert prune(model, size=len(model.keys) - 1) is model
    with pytest.raises(HmmrecError, match="every token stays"):
        prune(model, size=5)
    model.log_backoffs[1:] = 200
    with pytest.raises(HmmrecError, match="far from summing to one"):
        prune(model, size=100)


def test_refitting_predicts_new_text_better():
    model, test = estimate(spelled(4, 500), 6), spelled(5, 200)
    pruned, table = prune(model, size=60), table_of(model)
    plain = with_backoffs(pruned.tokens, pruned.keys, np.array([table[gram][0] for gram in ngrams_of(pruned)], "f"))
    whole, refitted, unfitted = (some.token_scores(test).mean() for some in (model, pruned, plain))
    assert whole > refitted > unfitted + 0.02
