import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from hmmrec.emissions.scorer import all_scores
from hmmrec.emissions.statistics import Occupancy, accumulate, class_sums
from tests.builders import component_scores, random_bernoullis, random_gaussians, state_scores

SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 16, 17, 35]


def model_and_frames(kind, dimensions, frames=37):
    random = np.random.default_rng(dimensions)
    if kind == "gaussian":
        return random_gaussians(SIZES, dimensions, random), random.normal(size=(frames, dimensions)).astype("f4")
    bits = random.random((frames, dimensions)) < random.random((frames, 1))
    bits[0], bits[1] = False, True
    return random_bernoullis(SIZES, dimensions, random), bits.astype("u1")


@pytest.mark.parametrize("kind", ["gaussian", "bernoulli"])
@pytest.mark.parametrize("dimensions", [1, 7, 8, 15, 16, 40, 130])
def test_scores_equal_the_definition(kind, dimensions):
    model, frames = model_and_frames(kind, dimensions)
    scores = all_scores(model.scorer(frames), len(frames))
    np.testing.assert_allclose(scores[:, :-1].T, state_scores(model, frames), rtol=2e-5, atol=2e-5)
    assert np.isneginf(scores[:, -1]).all()


def test_a_far_outlier_gets_a_finite_score():
    model, frames = model_and_frames("gaussian", 8)
    np.testing.assert_allclose(
        all_scores(model.scorer(frames * 1e3), len(frames))[:, :-1].T, state_scores(model, frames * 1e3), rtol=1e-4
    )


@pytest.mark.parametrize("kind", ["gaussian", "bernoulli"])
def test_statistics_equal_the_definition(kind):
    model, frames = model_and_frames(kind, 9, frames=200)
    random = np.random.default_rng(0)
    occupancy = Occupancy(
        random.integers(0, 200, 500, "i4"), random.integers(0, len(SIZES), 500, "i4"), random.random(500, "f4")
    )
    expansion = np.hstack([np.ones((200, 1)), *(frames.astype(float) ** (n + 1) for n in range(model.powers))])
    scores, sums, total, best = component_scores(model, frames), np.zeros((sum(SIZES), expansion.shape[1])), 0, []
    for frame, state, weight in zip(*occupancy):
        own = slice(*model.first[state : state + 2])
        sums[own] += weight * np.outer(softmax(scores[own, frame]), expansion[frame])
        total += weight * logsumexp(scores[own, frame])
        best.append(own.start + scores[own, frame].argmax())

    found = accumulate(model, frames, occupancy)
    np.testing.assert_allclose(found.sums, sums, atol=5e-3)
    assert found.log_likelihood == pytest.approx(total, rel=1e-5)
    assert found.best.tolist() == best
    pooled = np.add.reduceat(sums, model.first[:-1])
    np.testing.assert_allclose(class_sums(frames, occupancy, len(SIZES), model.powers), pooled, atol=1e-3)
