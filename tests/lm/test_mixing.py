import numpy as np
import pytest

from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.mixing import fit_weights, interpolate
from tests.lm.helpers import assert_sums_to_one, ngrams_of, sentences


def test_interpolation_is_exact_on_listed_ngrams_and_sums_to_one():
    first, second = sentences(7, words=8), sentences(8, words=8)
    models = [estimate(first, 3), estimate(second, 2)]
    mixed = interpolate(models, [0.3, 0.7])
    wanted = 0.3 * np.exp(models[0].token_scores(first)) + 0.7 * np.exp(models[1].token_scores(first))
    np.testing.assert_allclose(np.exp(mixed.token_scores(first)), wanted, rtol=1e-4)
    assert_sums_to_one(mixed)
    assert_sums_to_one(interpolate([models[0], estimate([["x", "w1"]], 4)], [0.5, 0.5]))


def mixture(models, weights, corpus):
    tokens = [token for sentence in corpus for token in (*sentence, "</s>")]
    return sum(
        weight * np.exp(model.token_scores(corpus)) * [token in model.numbers for token in tokens]
        for model, weight in zip(models, weights)
    )


def test_models_with_other_tokens_and_orders_mix_exactly():
    corpora = [[["x", "w1", "<unk>", "w2"], ["w3", "x"]], sentences(1, 100, 8), sentences(2, 300, 30)]
    models, weights = [estimate(corpus, order) for corpus, order in zip(corpora, (5, 3, 2))], [0.2, 0.5, 0.3]
    mixed = interpolate(models, weights)
    assert set(ngrams_of(mixed)) == {gram for model in models for gram in ngrams_of(model)}
    np.testing.assert_allclose(np.exp(mixed.token_scores(corpora[0])), mixture(models, weights, corpora[0]), rtol=1e-4)
    assert_sums_to_one(mixed)


def test_fitted_weights_are_the_best_on_a_grid():
    other = [[f"{word}x" if word > "w4" else word for word in reversed(s)] for s in sentences(4, words=9)]
    models, dev = [estimate(sentences(3, words=9), 3), estimate(other, 2)], [*sentences(5, 60, 9), *other[:20]]
    best = max(np.linspace(0.01, 0.99, 99), key=lambda w: np.log(mixture(models, [w, 1 - w], dev)).sum())
    assert 0.1 < best < 0.9
    assert fit_weights(models, iter(dev)) == pytest.approx([best, 1 - best], abs=0.01)
    assert fit_weights(models, [*dev, ["unseen"]]) == pytest.approx([best, 1 - best], abs=0.02)
