"""How many states each unit has, and which of them look at which neighbour.

A unit is a left-to-right chain in two halves. Its *head* depends on the unit before it and its *tail* on the unit
after it. A state may loop, go to the next state or skip one, but the first state of a half is never skipped.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmrec.compiled.buffers import offsets

MAX_HALF = 8
LOOP, NEXT, SKIP = range(3)


@dataclass(frozen=True)
class Topology:
    """A *slot* is one position in one unit, before any context is known."""

    lengths: np.ndarray

    @cached_property
    def first_slot(self) -> np.ndarray:
        return offsets(self.lengths)

    @property
    def heads(self) -> np.ndarray:
        return self.lengths // 2

    @cached_property
    def unit_of_slot(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def position_of_slot(self) -> np.ndarray:
        return np.arange(self.first_slot[-1]) - self.first_slot[self.unit_of_slot]

    @cached_property
    def in_tail(self) -> np.ndarray:
        return self.position_of_slot >= self.heads[self.unit_of_slot]

    @cached_property
    def may_skip(self) -> np.ndarray:
        """For each slot, whether the one after it is in the same half."""
        return np.append((self.in_tail[1:] == self.in_tail[:-1]), False)

    def fewest_frames(self, units: np.ndarray) -> int:
        """For a line that starts and ends in the middle of its first and last unit."""
        heads, tails = (self.heads[units] + 1) // 2, ((self.lengths - self.heads)[units] + 1) // 2
        return int(heads[1:].sum() + tails[:-1].sum())
