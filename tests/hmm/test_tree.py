import numpy as np

from hmmrec.emissions.update import GaussianRule
from hmmrec.hmm.growing import with_units_like
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree_growing import ContextStatistics, clustered_questions, grow_tree
from hmmrec.text.units import SPACE
from tests.builders import chain_states, random_visual_model

QUESTIONS = {"even": np.arange(6) % 2 == 0, "low": np.arange(6) < 3}


def statistics(slots, neighbours, means, frames=100):
    means = np.array(means, float)
    return ContextStatistics(
        np.array(slots), np.array(neighbours), frames * np.column_stack([means**0, means, 1 + means**2])
    )


def grow(found, leaves, least=1):
    return grow_tree(found, 2, QUESTIONS, GaussianRule(0.01).log_likelihood, leaves, least)


def test_the_best_question_is_asked_first_and_unseen_contexts_get_a_leaf():
    tree = grow(statistics([0] * 4 + [1] * 2, [0, 1, 3, 4, 0, 1], [0, 0.1, 5, 5.1, 0, 0.5]), leaves=3)
    assert tree.names == ("low",)
    states = tree.states_of(np.zeros(6, int), np.arange(6))
    assert len(set(states[:3])) == len(set(states[3:])) == 1 and states[0] != states[5]
    assert tree.slot_of_state()[states].tolist() == [0] * 6


def test_no_leaf_gets_too_few_frames():
    found = statistics([0] * 4, [0, 1, 3, 4], [0, 1, 5, 6])
    assert [grow(found, 99, least).states for least in (100, 200, 201)] == [5, 3, 2]


def test_clustering_groups_units_that_look_alike():
    found = statistics(range(8), [0] * 8, [0, 0, 9, 9, 0.1, 0.1, 9.1, 9.1])
    groups = {tuple(np.flatnonzero(mask)) for mask in clustered_questions(found, Topology(np.full(4, 2)))}
    assert groups == {(0,), (1,), (2,), (3,), (0, 2), (1, 3)}


def test_new_units_copy_their_pattern_and_leave_the_rest_alone():
    model = random_visual_model(5, np.random.default_rng(0))
    grown, _ = with_units_like(model, np.array([4, 3]))
    assert chain_states(grown, [0, 3, 4, 0]).tolist() == chain_states(model, [0, 3, 4, 0]).tolist()
    new, old = chain_states(grown, [SPACE, 6, SPACE]), chain_states(model, [SPACE, 3, SPACE])
    np.testing.assert_array_equal(
        grown.emissions.means[grown.emissions.first[new]], model.emissions.means[model.emissions.first[old]]
    )
    assert new.max() >= model.tree.states
