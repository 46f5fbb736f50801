"""The visual model: topology, tying, transitions and emissions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.scorer import Emissions
from hmmrec.hmm.chains import Chains
from hmmrec.hmm.topology import SKIP, Topology
from hmmrec.hmm.tree import Tree

_PRIOR_MOVES = np.array([2.0, 2.0, 1.0])


@dataclass(frozen=True)
class VisualModel:
    topology: Topology
    tree: Tree
    transitions: np.ndarray  # tied states x the probabilities of LOOP, NEXT and SKIP
    emissions: Emissions

    @property
    def mixtures(self) -> Mixtures:
        """The emissions of any model but a hybrid."""
        assert isinstance(self.emissions, Mixtures)
        return self.emissions

    @cached_property
    def log_transitions(self) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.transitions).astype(np.float32)

    def states_of(self, chains: Chains) -> np.ndarray:
        return self.tree.states_of(chains.slots, chains.neighbours)


def estimate_transitions(moves: np.ndarray, topology: Topology, tree: Tree) -> np.ndarray:
    """Relative frequencies, with a few imagined moves so that none that the topology allows is ruled out."""
    counts = moves + _PRIOR_MOVES
    counts[~topology.may_skip[tree.slot_of_state()], SKIP] = 0
    return (counts / counts.sum(1, keepdims=True)).astype(np.float32)
