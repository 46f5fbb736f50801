"""New models from a stored alignment: one component a state, with or without a tying tree."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hmmrec.emissions.statistics import Occupancy, class_sums
from hmmrec.errors import HmmrecError
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree import Tree
from hmmrec.hmm.tree_growing import ContextStatistics, clustered_questions, grow_tree
from hmmrec.hmm.visual_model import VisualModel, estimate_transitions
from hmmrec.text.units import Inventory
from hmmrec.text.visual_classes import class_files, visual_classes
from hmmrec.training.config import HmmOptions
from hmmrec.training.em import Trainer
from hmmrec.training.passes import Batch, per_frame

_FRAMES_A_LEAF = 100


@dataclass
class _KeyedSums:
    """Rows of statistics under sorted keys; they add up."""

    keys: np.ndarray
    sums: np.ndarray

    def __iadd__(self, other: Self) -> Self:
        if len(new := np.setdiff1d(other.keys, self.keys, assume_unique=True)):
            places = np.searchsorted(self.keys, new)
            self.keys, self.sums = np.insert(self.keys, places, new), np.insert(self.sums, places, 0, axis=0)
        self.sums[np.searchsorted(self.keys, other.keys)] += other.sums
        return self


def context_statistics(trainer: Trainer, topology: Topology) -> ContextStatistics:
    total = trainer.executor.sum(
        partial(_context_sums, topology, trainer.rule.family.powers), trainer.batches, "contexts"
    )
    if not total.sums[:, 0].any():
        raise HmmrecError("no line could be aligned with its transcript")
    return ContextStatistics(*np.divmod(total.keys, len(topology.lengths)), total.sums)


def _context_sums(topology: Topology, powers: int, batch: Batch) -> _KeyedSums:
    chains = batch.chains(topology)
    keys, rows = np.unique(chains.slots * len(topology.lengths) + chains.neighbours, return_inverse=True)
    occupancy = Occupancy.of_path(per_frame(rows, batch.links()))
    return _KeyedSums(keys, class_sums(batch.frames(), occupancy, len(keys), powers))


def untied_model(trainer: Trainer, topology: Topology) -> VisualModel:
    tree = Tree.without_context(len(topology.unit_of_slot), len(topology.lengths))
    return _initial_model(trainer, context_statistics(trainer, topology), topology, tree)


def tied_model(
    trainer: Trainer, topology: Topology, inventory: Inventory, options: HmmOptions, leaves: int, copies: int = 0
) -> VisualModel:
    if not options.context:
        return untied_model(trainer, topology)
    statistics = context_statistics(trainer, topology)
    questions: dict[str, np.ndarray] = {}
    if options.questions != "clustered":
        files = class_files(options.classes)
        questions |= {f"in the class {name}": mask for name, mask in visual_classes(inventory, files).items()}
    if options.questions != "visual":
        for mask in clustered_questions(statistics, topology):
            questions["one of " + " ".join(str(inventory.units[unit]) for unit in np.flatnonzero(mask))] = mask
    least = _FRAMES_A_LEAF * np.sqrt(1 + copies)
    tree = grow_tree(statistics, len(topology.unit_of_slot), questions, trainer.rule.log_likelihood, leaves, least)
    return _initial_model(trainer, statistics, topology, tree)


def _initial_model(trainer: Trainer, statistics: ContextStatistics, topology: Topology, tree: Tree) -> VisualModel:
    sums = statistics.pooled(tree.states_of(statistics.slots, statistics.neighbours), tree.states)
    return VisualModel(
        topology, tree, estimate_transitions(np.zeros((tree.states, 3)), topology, tree), trainer.rule.initial(sums)
    )
