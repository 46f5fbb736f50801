import numpy as np
import pytest
from scipy.special import logsumexp

from hmmrec import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.hmm.chains import build_chains
from hmmrec.hmm.forward_backward import posteriors
from hmmrec.hmm.trellis import Line
from hmmrec.hmm.viterbi import best_path
from tests.builders import all_paths, best_score, chain_states, random_visual_model, state_scores


def small_case(seed, frames=8):
    random = np.random.default_rng(seed)
    model = random_visual_model(5, random, longest=6)
    units = np.array([0, *random.integers(1, 5, 1 + seed % 2), 0])
    values = random.normal(size=(frames + 11, 2)).astype("f4")
    line = Line(chain_states(model, units), model.log_transitions, 11, frames)  # across a block's edge
    return model, units, model.emissions.scorer(values), line, state_scores(model.emissions, values[11:])


@pytest.mark.parametrize("seed", range(12))
def test_viterbi_and_forward_backward_equal_enumeration(seed):
    model, units, scorer, line, scores = small_case(seed)
    paths, moves = list(all_paths(line.states, line.transitions, scores)), np.zeros(model.transitions.shape)
    path, found = best_path(scorer, line, np.inf), posteriors(scorer, line, np.inf, moves)
    assert (
        bool(paths) == (line.frames >= model.topology.fewest_frames(units)) == (path is not None) == (found is not None)
    )
    if not paths:
        return
    links, _, score = max(paths, key=lambda path: path[2])
    assert path.links.tolist() == links.tolist()
    assert path.log_score == pytest.approx(score, abs=1e-3)
    assert best_score(line.states, line.transitions, scores) == pytest.approx(score)

    total = logsumexp([score for *_, score in paths])
    wanted, wanted_moves, gamma = np.zeros(scores.shape), np.zeros(moves.shape), np.zeros(scores.shape)
    for links, steps, score in paths:
        wanted[line.states[links], np.arange(line.frames)] += np.exp(score - total)
        np.add.at(wanted_moves, (line.states[links], steps), np.exp(score - total))
    np.add.at(gamma, (found.occupancy.states, found.occupancy.frames - 11), found.occupancy.weights)
    assert found.log_score == pytest.approx(total, abs=1e-3)
    np.testing.assert_allclose(gamma, wanted, atol=1e-4)
    np.testing.assert_allclose(moves, wanted_moves, atol=1e-3)


def test_chains_of_several_lines_equal_those_built_slot_by_slot():
    random = np.random.default_rng(0)
    model = random_visual_model(6, random, longest=9)
    spellings = [np.array([0, *random.integers(1, 6, length), 0]) for length in (3, 0, 7)]
    chains = build_chains(model.topology, spellings)
    for states, units in zip(np.split(model.states_of(chains), chains.first[1:-1]), spellings):
        assert states.tolist() == chain_states(model, units).tolist()


@pytest.mark.parametrize("beam", [1e-3, np.inf])
def test_a_long_line_aligns_whatever_the_beam(beam):
    random = np.random.default_rng(0)
    model = random_visual_model(5, random)
    states, frames = chain_states(model, [0, *random.integers(1, 5, 300), 0]), random.normal(size=(900, 2)).astype("f4")
    path = best_path(model.emissions.scorer(frames), Line(states, model.log_transitions, 0, 900), beam)
    assert path.log_score == pytest.approx(
        best_score(states, model.log_transitions, state_scores(model.emissions, frames)), abs=0.05
    )


def test_a_short_line_says_how_many_frames_it_has_and_needs():
    model = random_visual_model(4, np.random.default_rng(0), longest=2)
    with pytest.raises(LineError, match="has 5 frames and needs 8"):
        align_units(model, np.zeros((5, 2), "f4"), np.array([0, 3, 3, 3, 0]))
