"""The records and buffers of the beam search."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import aligned_zeros
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.search.backward_runs import Runs, new_runs
from hmmrec.search.lookahead import Lookahead, new_lookahead
from hmmrec.search.network import Network
from hmmrec.search.traces import TRACE

# One half of one unit at one place in the search. The first four fields identify it. `ahead` is the look-ahead that
# its scores include, `row` its cached look-ahead row or -1, and `best` the best of its states' scores
# with their prospects.
# `entry` is the list of traces that entered it at this frame.
HYPOTHESIS = np.dtype(
    [(name, "i4") for name in ("history", "node", "joining", "half", "row", "slot", "entry")]
    + [("ahead", "f4"), ("best", "f4")]
)
# The counters of a workspace; the first four name the buffer that ran out, too.
HYPOTHESES, TRACES, CHOICES, RUNS, OVERFLOW, HISTORY = range(6)


class Workspace(NamedTuple):
    """The hypotheses of two frames lie in the two halves of `hypotheses`, `scores` and `origins`."""

    hypotheses: np.ndarray
    scores: np.ndarray  # hypotheses x MAX_HALF
    origins: np.ndarray  # for each of those states, the trace of its best path
    slots: np.ndarray  # a hash table of the new frame's hypotheses
    traces: np.ndarray
    lookahead: Lookahead
    runs: Runs
    histogram: np.ndarray
    counters: np.ndarray
    bounds: np.ndarray  # the best score of the new frame, and the beam below it


@dataclass(frozen=True)
class Capacity:
    """In the order of the counters. A search that outgrows a buffer is run again with a larger one."""

    hypotheses: int = 1 << 13
    traces: int = 1 << 18
    choices: int = 1 << 20
    runs: int = 1 << 13


def new_workspace(network: Network, capacity: Capacity) -> Workspace:
    size = 2 * capacity.hypotheses
    return Workspace(
        aligned_zeros((size,), HYPOTHESIS),
        aligned_zeros((size, MAX_HALF)),
        aligned_zeros((size, MAX_HALF), np.int32),
        np.empty(size, np.int32),
        np.empty(capacity.traces, TRACE),
        new_lookahead(network.tree, capacity.choices),
        new_runs(capacity.runs),
        np.empty(128, np.int64),
        np.zeros(HISTORY + 1, np.int64),
        np.empty(2, np.float32),
    )
