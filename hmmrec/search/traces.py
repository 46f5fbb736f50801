"""What a search leaves behind: a trace for each way into a half, from which come the best path and the lattice.

The traces that enter one hypothesis at one frame are a list, the best first. That one stands for the lattice's node.
"""

import numpy as np

from hmmrec.compiled.jit import int64, kernel
from hmmrec.hmm.halves import Halves
from hmmrec.lattice.lattice import Lattice, UnitLattice, ranges

NONE = -1
# A path left `half` at the frame `end` with this total `score`, and then gained `lm` from the language model.
TRACE = np.dtype([*((name, "i4") for name in ("before", "half", "end", "other")), ("score", "f8"), ("lm", "f8")])


def lattice_of(
    traces: np.ndarray, last: int, halves: Halves, beam: float, lm_scale: float, bonus: float
) -> UnitLattice:
    """Of the paths that end in the list `last` and score at most `beam` below the best."""
    shortfalls, (kept, nodes) = np.full(last + 1, np.inf, np.float32), np.empty((2, len(traces)), np.int32)
    first = _walk_back(traces, last, beam, shortfalls, kept, nodes)
    arcs, nodes = traces[kept[first:]], nodes[first:]
    scores = arcs["score"] - np.where(arcs["before"] == NONE, 0, traces["score"][arcs["before"]])
    is_head = halves.is_tail[arcs["half"]] == 0
    visual = scores - lm_scale * arcs["lm"] - bonus * is_head

    # Every head that ends in a node goes with every tail that starts there. The line's last head has no tail.
    heads, ends = np.flatnonzero(is_head & (nodes != last)), np.flatnonzero(is_head & (nodes == last))
    tails = np.flatnonzero(~is_head)
    low, high = (np.searchsorted(nodes[heads], arcs["before"][tails], side) for side in ("left", "right"))
    tail = tails.repeat(high - low)
    head = np.append(heads[ranges(low, high)], ends)
    latter, paired = np.append(tail, ends), np.arange(len(head)) < len(tail)

    numbers, target = np.unique(np.append(NONE, nodes[latter]), return_inverse=True)
    lattice = Lattice(
        np.append(0, traces["end"][numbers[1:]]).astype(np.int32),
        np.searchsorted(numbers, arcs["before"][head]).astype(np.int32),
        target[1:].astype(np.int32),
        halves.unit[arcs["half"][head]],
        np.ones(len(head), np.int32),
        visual[head] + paired * visual[latter],
        arcs["lm"][head] + paired * arcs["lm"][latter],
    )
    return UnitLattice(lattice, np.column_stack([arcs["half"][head], arcs["half"][latter]]), arcs["end"][head])


@kernel
def _walk_back(
    traces: np.ndarray, last: int, beam: float, shortfalls: np.ndarray, kept: np.ndarray, nodes: np.ndarray
) -> int:
    """Fill `kept` and `nodes` from the end with the traces in the beam and their lists; returns the first place."""
    place, shortfalls[last] = len(kept), 0
    for node in range(last, -1, -1):
        trace = int64(node if shortfalls[node] < np.inf else NONE)
        while trace != NONE:
            arc = traces[trace]
            shortfall = shortfalls[node] + (traces[node].score - arc.score)
            if trace == node or shortfall < beam:
                place -= 1
                kept[place], nodes[place] = trace, node
                if arc.before != NONE:
                    shortfalls[arc.before] = min(shortfalls[arc.before], shortfall)
            trace = int64(arc.other)
    return place
