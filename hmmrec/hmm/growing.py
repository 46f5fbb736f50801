"""Adding units to a trained visual model."""

import numpy as np

from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree import LEAF, Tree
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.text.units import SPACE


def with_units_like(model: VisualModel, patterns: np.ndarray) -> tuple[VisualModel, np.ndarray]:
    """One more unit for each old unit in `patterns`: a copy of it as it looks between gaps, without contexts.

    Also the old state that each state comes from.
    """
    old, tree = model.topology, model.tree
    if not len(patterns):
        return model, np.arange(tree.states)
    slots = np.concatenate([np.arange(old.first_slot[unit], old.first_slot[unit + 1]) for unit in patterns])
    states = np.append(np.arange(tree.states), tree.states_of(slots, np.full(len(slots), SPACE)))
    # Roots come first among the nodes, so the new ones push all inner nodes back.
    roots, moved = len(old.unit_of_slot), np.where(tree.asks == LEAF, tree.child, tree.child + len(slots))
    grown = Tree(
        np.insert(tree.asks, roots, np.full(len(slots), LEAF)),
        np.insert(moved, roots, tree.states + np.arange(len(slots))),
        np.hstack([tree.questions, tree.questions[:, patterns]]),
        tree.names,
    )
    topology = Topology(np.append(old.lengths, old.lengths[patterns]))
    return VisualModel(topology, grown, model.transitions[states], model.emissions.of_states(states)), states
