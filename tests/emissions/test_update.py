import numpy as np
import pytest

from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.emissions.statistics import Occupancy, accumulate, class_sums
from hmmrec.emissions.transforms import best_transform, identity_prior, mllt_statistics
from hmmrec.emissions.update import BernoulliRule, GaussianRule
from tests.builders import random_gaussians, state_scores


def draw(model, count, random):
    states = random.integers(0, model.states, count)
    components = np.array(
        [
            model.first[s] + random.choice(len(p := model.priors[slice(*model.first[s : s + 2])]), p=p / p.sum())
            for s in states
        ]
    )
    frames = random.normal(model.means[components], np.sqrt(model.variances[components]))
    return frames.astype("f4"), states


@pytest.mark.parametrize("rule", [GaussianRule(0.1), BernoulliRule(0.01)])
def test_em_and_splitting_never_lower_the_likelihood_within_a_size(rule):
    random = np.random.default_rng(0)
    frames, states = draw(random_gaussians([4, 4], 6, random), 2000, random)
    frames = frames if rule.family.kind == "gaussian" else (frames > 0).astype("u1")
    occupancy = Occupancy.of_path(states)
    sums = class_sums(frames, occupancy, 2, rule.family.powers)
    model = rule.initial(sums)
    single = accumulate(model, frames, occupancy).log_likelihood
    assert single == pytest.approx(rule.log_likelihood(sums).sum(), rel=1e-4)
    for sizes in ([2, 2], [3, 4]):
        model, history = rule.split(model, np.array(sizes), random), []
        assert np.diff(model.first).tolist() == sizes
        for _ in range(15):
            found = accumulate(model, frames, occupancy)
            history.append(found.log_likelihood)
            model = rule.estimate(model, found.sums.astype(float))
        assert (np.diff(history) > -0.02).all()
    assert history[-1] > single + 50


def test_a_starved_state_keeps_its_values_and_constant_frames_meet_the_floor():
    model = random_gaussians([2, 3], 4, np.random.default_rng(0))
    found = accumulate(model, np.ones((50, 4), "f4"), Occupancy.of_path(np.zeros(50, int)))
    updated = GaussianRule(0.25).estimate(model, found.sums.astype(float))
    for name in ("means", "variances", "priors"):
        np.testing.assert_allclose(getattr(updated, name)[2:], getattr(model, name)[2:], rtol=1e-6)
    assert (updated.variances[found.best[0]] == 0.25).all()
    assert np.isfinite(updated.natural_weights).all()


def test_map_moves_a_mean_by_the_share_of_the_evidence():
    model = random_gaussians([1], 3, np.random.default_rng(0))
    sums = class_sums(np.full((30, 3), 2, "f4"), Occupancy.of_path(np.zeros(30, int)), 1, 2)
    adapted = GaussianRule(0.01).adapt(model, sums, np.array([10.0]))
    np.testing.assert_allclose(adapted.means, 0.25 * model.means + 0.75 * 2, rtol=1e-5)


def test_cmllr_undoes_an_affine_distortion():
    random = np.random.default_rng(1)
    model = random_gaussians([1] * 30, 4, random)
    frames, states = draw(model, 19_000, random)
    distorted = (frames @ (np.eye(4) + 0.2 * random.normal(size=(4, 4))) + 0.5).astype("f4")
    restored = WriterFitter(model).fit(distorted, states)(distorted)
    assert np.abs(restored - frames).mean() < 0.12 * np.abs(distorted - frames).mean()


def test_the_prior_alone_gives_no_change():
    transform = best_transform(identity_prior(random_gaussians([3] * 10, 5, np.random.default_rng(0)), 100))
    np.testing.assert_allclose(transform.matrix, np.eye(5), atol=1e-4)
    np.testing.assert_allclose(transform.bias, 0, atol=1e-4)


def test_mllt_raises_the_likelihood_of_correlated_frames():
    random, rule = np.random.default_rng(2), GaussianRule(1e-3)
    frames, states = draw(random_gaussians([1] * 5, 3, random), 3000, random)
    frames, occupancy = (frames @ random.normal(size=(3, 3))).astype("f4"), Occupancy.of_path(states)

    def likelihood(values):
        fitted = rule.initial(class_sums(values, occupancy, 5, 2))
        return fitted, state_scores(fitted, values)[states, np.arange(3000)].mean()

    model, before = likelihood(frames)
    matrix = best_transform(mllt_statistics(model, frames, states)).matrix
    assert likelihood((frames @ matrix).astype("f4"))[1] + np.linalg.slogdet(matrix)[1] > before + 0.2
