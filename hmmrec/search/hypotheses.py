"""The hypotheses of a search's newest frame, and how a path enters one.

A hypothesis is half a unit, with all its states in one vector.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.jit import float32, inline, int32, int64
from hmmrec.compiled.table import scatter
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.search.network import Network
from hmmrec.search.prefix_tree import FINISHED
from hmmrec.search.prospects import Prospects
from hmmrec.search.traces import NONE
from hmmrec.search.workspace import HYPOTHESES, OVERFLOW, TRACES, Workspace

BEST, BEAM = range(2)  # in the workspace's bounds
IMPOSSIBLE = float32(-np.inf)


class Settings(NamedTuple):
    """In units of emission scores."""

    lm_scale: float
    letter_bonus: float
    beam: float
    max_active: int
    lattice_beam: float
    history: int  # the language model's state at the start
    gap: int  # a token to follow that state, or NONE
    carries: bool  # whether a finished path keeps the history that it had before the end of the line


class Search(NamedTuple):
    network: Network
    work: Workspace
    prospects: Prospects
    settings: Settings


class Step(NamedTuple):
    """A path on its way out of `half`, at `frame`. New hypotheses must lie below index `limit`.

    `offset` makes its score whole. `ahead` is the look-ahead that it has paid.
    """

    score: float
    offset: float
    ahead: float
    half: int
    origin: int
    floor: float
    frame: int
    limit: int


class Entry(NamedTuple):
    """A path's `score` at the start of a half, the `first` emission there, and the language model's part."""

    score: float
    first: float
    lm: float  # with the look-ahead
    ahead: float
    row: int


@inline
def prospect_of(search: Search, half: int, frame: int) -> float:
    """From the half's first state."""
    return search.prospects.after[frame, search.network.loop.first[half]]


@inline
def note_best(work: Workspace, node: int, score: float) -> None:
    # A line that has already ended must not set the beam: in a wide gap it would push out all that go on.
    if score > work.bounds[BEST] and node != FINISHED:
        work.bounds[BEST] = score


@inline
def enter(search: Search, index: int, step: Step, entry: Entry) -> None:
    """Offer a path to a hypothesis's first state. One that loses may stay for the lattice."""
    if index == NONE:
        return
    work, entered, score = search.work, search.work.hypotheses[index], entry.score + entry.first
    wins = score > work.scores[index, 0]
    if score > work.scores[index, 0] - search.settings.lattice_beam:
        entered.entry = add_trace(work, entered.entry, step, entry.score, entry.lm - step.ahead, wins)
    if wins:
        work.scores[index, 0], work.origins[index, 0] = score, entered.entry
        merit = score + prospect_of(search, entered.half, step.frame)
        entered.ahead, entered.best, entered.row = entry.ahead, max(entered.best, merit), max(entered.row, entry.row)
        note_best(work, entered.node, merit)


@inline
def add_trace(work: Workspace, rival: int, step: Step, score: float, lm: float, wins: bool) -> int:
    """Add a trace to the list that starts with `rival`, and return the list's new start."""
    if work.counters[TRACES] == len(work.traces):
        work.counters[OVERFLOW], work.counters[TRACES] = TRACES, 0
    number = int32(work.counters[TRACES])
    trace = work.traces[number]
    trace.before, trace.half, trace.end, trace.score, trace.lm = (
        step.origin,
        step.half,
        step.frame,
        step.offset + score,
        lm,
    )
    work.counters[TRACES] += 1
    if wins or rival == NONE:
        trace.other = rival
        return number
    trace.other, work.traces[rival].other = work.traces[rival].other, number
    return int32(rival)


@inline
def find_slot(work: Workspace, history: int, node: int, joining: int, half: int) -> int:
    """The slot of the new frame's hypothesis, or the empty one where it belongs."""
    mask = len(work.slots) - 1
    slot = scatter((int64(history) << 32) + int64(node) * 1000003 + int64(half) * 8 + joining) & mask
    while work.slots[slot] != NONE:
        held = work.hypotheses[work.slots[slot]]
        if held.history == history and held.half == half and held.node == node and held.joining == joining:
            break
        slot = (slot + 1) & mask
    return slot


@inline
def hypothesis_for(work: Workspace, history: int, node: int, joining: int, half: int, limit: int) -> int:
    """Find or make a hypothesis of the new frame; NONE if there is no room."""
    slot = find_slot(work, history, node, joining, half)
    if work.slots[slot] == NONE:
        index = work.counters[HYPOTHESES]
        if index == limit:
            work.counters[OVERFLOW] = HYPOTHESES
            return NONE
        work.counters[HYPOTHESES] += 1
        new = work.hypotheses[index]
        new.history, new.node, new.joining, new.half = history, node, joining, half
        new.row, new.entry, new.slot, new.best = NONE, NONE, slot, IMPOSSIBLE
        simd.store(work.scores, index * MAX_HALF, simd.fill8(IMPOSSIBLE))
        work.slots[slot] = index
    return work.slots[slot]
