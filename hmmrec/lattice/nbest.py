"""The best distinct label sequences of a lattice."""

import heapq
from collections.abc import Iterator

import numpy as np

from hmmrec.lattice.lattice import Lattice
from hmmrec.lattice.paths import best_scores


def best_sequences(lattice: Lattice, scores: np.ndarray, silent: int) -> Iterator[tuple[float, np.ndarray]]:
    """The score and arcs of each one's best path, from the best down. The label `silent` is no part of a sequence.

    An A* search, whose estimate of the rest is exact.
    """
    # What taking an arc loses against the best way on from its source.
    after = best_scores(lattice, scores, forward=False)
    losses = after[lattice.source] - scores - after[lattice.target]
    leaving: list[list[tuple[float, int, int, int]]] = [[] for _ in lattice.frames]
    for arc in np.argsort(losses, kind="stable").tolist():
        leaving[lattice.source[arc]].append((losses[arc], arc, lattice.target[arc], lattice.label[arc]))
    # An entry stands for one arc out of a node; the next best one is queued only when it is taken.
    queue: list[tuple[float, float, int, int, tuple[int, ...], tuple[int, ...]]] = [(0.0, 0.0, 0, 0, (), ())]
    seen = set()
    while queue:
        lost, before, node, rank, labels, arcs = heapq.heappop(queue)
        if rank + 1 < len(leaving[node]):
            heapq.heappush(queue, (before + leaving[node][rank + 1][0], before, node, rank + 1, labels, arcs))
        _, arc, target, label = leaving[node][rank]
        labels, arcs = labels + (label,) * int(label != silent), (*arcs, arc)
        if (target, labels) not in seen:
            seen.add((target, labels))
            if leaving[target]:
                heapq.heappush(queue, (lost, lost, target, 0, labels, arcs))
            else:
                yield float(after[0] - lost), np.array(arcs)
