"""Putting lattices of units together: the same line's into one, and several lines' end to end."""

from collections.abc import Sequence

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.lattice.lattice import Lattice, UnitLattice


def union(first: UnitLattice, second: UnitLattice) -> tuple[UnitLattice, np.ndarray]:
    """The paths of both and those that cross from one to the other, and where the arcs of `first` now are.

    Nodes at which the same head starts in the same frame become one, so language model scores stay exact up to
    bigrams. Of two arcs between the same nodes, the one of `first` stays, or else the likelier.
    """
    keys = []
    for arcs, halves, _ in (first, second):
        nodes = arcs.frames.astype(np.int64) << 32
        nodes[arcs.source] += halves[:, 0]
        keys.append(nodes[np.stack([arcs.source, arcs.target])])
    nodes, numbers = np.unique(np.hstack(keys), return_inverse=True)
    source, target = numbers.reshape(2, -1)
    label, letters, visual, lm, halves, middles = map(
        np.concatenate, zip(*((*part.arcs[3:], *part[1:]) for part in (first, second)))
    )
    own = len(first.middles)
    order = np.append(np.arange(own), own + np.argsort(-second.arcs.lm, kind="stable"))
    _, kept, places = np.unique((target * len(nodes) + source)[order], return_index=True, return_inverse=True)
    kept = order[kept]
    shape = (row.astype(np.int32) for row in (nodes >> 32, source[kept], target[kept]))
    arcs = Lattice(*shape, *(row[kept] for row in (label, letters, visual, lm)))
    return UnitLattice(arcs, halves[kept], middles[kept]), places[:own]


def in_series(lattices: Sequence[Lattice]) -> Lattice:
    """Each starts at the node and the frame where the one before it ends."""
    nodes = offsets([len(lattice.frames) - 1 for lattice in lattices]).tolist()
    frames = offsets([lattice.frames[-1] for lattice in lattices]).tolist()
    moved = (
        (lattice.frames[bool(node) :] + frame, lattice.source + node, lattice.target + node, *lattice[3:])
        for lattice, node, frame in zip(lattices, nodes, frames)
    )
    return Lattice(*map(np.concatenate, zip(*moved)))


def in_parallel(paths: Sequence[Lattice]) -> Lattice:
    """Single paths over the same frames, which share only their first and last node."""
    inner = np.concatenate([path.frames[1:-1] for path in paths])
    order = np.argsort(inner, kind="stable")
    numbers = np.split(1 + np.argsort(order), offsets([len(path.frames) - 2 for path in paths])[1:-1])
    source = np.concatenate([np.append(0, own) for own in numbers]).astype(np.int32)
    target = np.concatenate([np.append(own, len(inner) + 1) for own in numbers]).astype(np.int32)
    rows = (source, target, *map(np.concatenate, zip(*(path[3:] for path in paths))))
    frames = np.r_[0, inner[order], paths[0].frames[-1]].astype(np.int32)
    return Lattice(frames, *(row[np.argsort(target, kind="stable")] for row in rows))
