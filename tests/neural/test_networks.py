from dataclasses import replace

import numpy as np
import pytest

import hmmrec
from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.emissions.scorer import all_scores
from hmmrec.emissions.statistics import Occupancy
from hmmrec.neural import NetworkOptions, register_encoder
from hmmrec.neural.network import Network
from hmmrec.neural.options import FittingOptions

torch = pytest.importorskip("torch", reason="neural models need the extra `neural`")
from hmmrec.neural.fitting import EstimatorFitter  # noqa: E402
from hmmrec.neural.optimiser import orthogonalised  # noqa: E402

SMALL = NetworkOptions(channels=4, width=32, layers=1, bottleneck=16, dropout=0)


def stripes(random, count):
    """Lines whose frames show their state as the row of their ink."""
    states = [random.integers(0, 4, random.integers(5, 12)).repeat(3) for _ in range(count)]
    return [np.eye(4, dtype=np.float32)[own].repeat(4, 0).repeat(4, 1) for own in states], states


def test_hybrid_scores_are_posteriors_over_a_power_of_the_priors():
    random = np.random.default_rng(0)
    frames, priors = np.log(random.dirichlet(np.ones(7), 37)).astype(np.float32), random.dirichlet(np.ones(7))
    scores = all_scores(ScaledPosteriors(priors, 0.6).scorer(frames), 37)[:, :-1].T
    np.testing.assert_allclose(np.exp(scores.T), np.exp(frames) / priors**0.6, rtol=1e-4)


@pytest.mark.parametrize("front", ["conv", "windows"])
@pytest.mark.parametrize(("step", "stride"), [(2, 1), (4, 2), (6, 3), (4, 4)])
def test_a_line_of_any_length_gets_a_distribution_for_each_frame(front, step, stride):
    network = Network(replace(SMALL, front=front, step=step, stride=stride), 21, 5).untrained()
    for frames in (1, 2, 7, 24):
        found = network(np.ones((frames * (2 if front == "conv" else 1), 21), np.float32))
        assert found.shape == (-(-frames // stride), 5)
        np.testing.assert_allclose(np.exp(found).sum(1), 1, rtol=1e-5)


@pytest.mark.parametrize("encoder", ["mlp", "blstm", "transformer"])
def test_each_encoder_learns_to_label_frames(encoder):
    random = np.random.default_rng(0)
    fitter = EstimatorFitter(start := Network(replace(SMALL, encoder=encoder), 16, 4).untrained(), FittingOptions())
    with fitter.working(1, 0):
        for _ in range(80):
            lines, states = stripes(random, 4)
            fitter.step(lines, lambda _, states=states: list(map(Occupancy.of_path, states)), 0.02)
    network, (lines, states) = replace(start, weights=fitter.weights()), stripes(random, 10)
    assert np.concatenate([network(line).argmax(1) == own for line, own in zip(lines, states)]).mean() > 0.97


def test_padding_does_not_reach_a_transformers_real_steps():
    from hmmrec.neural.encoders import Transformer

    encoder, steps = Transformer(SMALL).eval(), torch.randn(1, 20, 32, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(encoder(steps, torch.tensor([13]))[:, :13], encoder(steps[:, :13], torch.tensor([13])))


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_muons_step_is_near_the_polar_factor(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    seen = left.T @ orthogonalised(matrix) @ right.T
    assert (seen - seen.diag().diag()).abs().max() < 1e-4
    assert ((seen.diag() > 0.65) & (seen.diag() < 1.25)).all()


def test_training_leaves_the_callers_random_numbers_and_threads_alone():
    state, threads = torch.random.get_rng_state(), torch.get_num_threads()
    fitter = EstimatorFitter(Network(replace(SMALL, dropout=0.2), 16, 4).untrained(), FittingOptions())
    lines, states = stripes(np.random.default_rng(0), 2)
    with fitter.working(threads + 1, 0):
        fitter.step(lines, lambda _: list(map(Occupancy.of_path, states)), 0.02)
    assert torch.equal(state, torch.random.get_rng_state()) and torch.get_num_threads() == threads


def test_an_encoder_of_the_wrong_shape_is_named():
    class Narrow(torch.nn.Module):
        def forward(self, steps, lengths):
            return steps[..., :3]

    register_encoder("narrow")(lambda options: Narrow())
    with pytest.raises(hmmrec.HmmrecError, match="Narrow must return one tensor of its input's shape"):
        Network(replace(SMALL, encoder="narrow"), 16, 4).untrained()(np.ones((8, 16), np.float32))
