"""The lattice record. One type serves for arcs that are units and for arcs that are words."""

from typing import NamedTuple

import numpy as np


class Lattice(NamedTuple):
    """Paths lead from node 0 to the last node. Arcs are sorted by target, and every source lies before its target.

    A path's `lm` scores add up to its text's log probability, but look-ahead moves them toward the start of a word.
    """

    frames: np.ndarray  # of each node
    source: np.ndarray
    target: np.ndarray
    label: np.ndarray
    letters: np.ndarray  # how many insertion penalties an arc pays
    visual: np.ndarray
    lm: np.ndarray

    def scores(self, lm_scale: float, insertion_penalty: float) -> np.ndarray:
        return self.visual + lm_scale * (self.lm - insertion_penalty * self.letters)

    def bounds(self, arcs: np.ndarray) -> np.ndarray:
        """The frames at which consecutive arcs start, and at which the last ends."""
        return self.frames[np.append(self.source[arcs[:1]], self.target[arcs])] if len(arcs) else self.frames[1:2]

    def only(self, arcs: np.ndarray) -> Lattice:
        """With just these arcs, which must be in order and form whole paths, and the nodes that they touch."""
        used = np.zeros(len(self.frames), bool)
        used[0] = used[self.target[arcs]] = True
        number = (np.cumsum(used) - 1).astype(np.int32)
        return Lattice(
            self.frames[used], *(number[nodes[arcs]] for nodes in self[1:3]), *(row[arcs] for row in self[3:])
        )


class UnitLattice(NamedTuple):
    """An arc is a unit: its head lasts until the frame `middles[arc]`, and its tail from there.

    The margins at the two ends have only one half; the other lasts no time.
    """

    arcs: Lattice
    halves: np.ndarray  # arcs x (head, tail)
    middles: np.ndarray


def ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """All the ranges, one after the other."""
    sizes = ends - starts
    return np.arange(sizes.sum()) + (ends - np.cumsum(sizes)).repeat(sizes)
