"""The tying tree: from a slot and the neighbour that it sees to a tied state."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

LEAF = -1


@dataclass(frozen=True)
class Tree:
    """Node n < slots is that slot's root. A node asks `asks[n]` and goes to `child[n]` for yes, or the one after.

    At a LEAF, `child[n]` is the tied state. Every context reaches one, seen in training or not.
    """

    asks: np.ndarray
    child: np.ndarray
    questions: np.ndarray  # questions x units: whether the neighbour is in the class
    names: tuple[str, ...]

    @classmethod
    def without_context(cls, slots: int, units: int) -> Tree:
        return cls(np.full(slots, LEAF), np.arange(slots), np.zeros((0, units), bool), ())

    @property
    def states(self) -> int:
        return int((self.asks == LEAF).sum())

    def states_of(self, slots: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
        nodes = np.array(slots, np.int64)
        pending = np.flatnonzero(self.asks[nodes] != LEAF)
        while len(pending):
            here = nodes[pending]
            nodes[pending] = self.child[here] + ~self.questions[self.asks[here], neighbours[pending]]
            pending = pending[self.asks[nodes[pending]] != LEAF]
        return self.child[nodes].astype(np.int32)

    def slot_of_state(self) -> np.ndarray:
        root = np.arange(len(self.asks))
        for node in np.flatnonzero(self.asks != LEAF):  # children come after their parents
            root[self.child[node] : self.child[node] + 2] = root[node]
        leaves = np.flatnonzero(self.asks == LEAF)
        return root[leaves[np.argsort(self.child[leaves])]]

    def describe(self, node: int, side: str, label: str, depth: int = 0) -> Iterator[str]:
        if self.asks[node] == LEAF:
            yield f"{'  ' * depth}{label}: state {self.child[node]}"
            return
        yield f"{'  ' * depth}{label}: is the unit {side} {self.names[self.asks[node]]}?"
        yield from self.describe(self.child[node], side, "yes", depth + 1)
        yield from self.describe(self.child[node] + 1, side, "no", depth + 1)
