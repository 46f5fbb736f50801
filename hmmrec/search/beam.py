"""The time-synchronous beam search.

A hypothesis is half a unit, with all its states in one vector. Leaving a head, the search picks the tails that fit
the letters that may come next; leaving a tail, it picks the heads of those letters. Both walk the same look-ahead
row from the likeliest letter down, so contexts and letter forms cross token boundaries like any other.
"""

from typing import Any, NamedTuple

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.jit import inline, kernel
from hmmrec.compiled.table import scatter
from hmmrec.emissions.scorer import BLOCK, Scorer, emission, require
from hmmrec.hmm.halves import LEAVE, SKIP_IN, STAY, STEP_IN
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.search.backward_runs import after_token, forget_runs, state_of
from hmmrec.search.lookahead import FULL, find_row, forget, is_nearly_full
from hmmrec.search.prefix_tree import FINISHED, OPEN
from hmmrec.search.workspace import CHOICES, HYPOTHESES, OVERFLOW, RUNS, TRACES, VISIT, Network, Workspace
from hmmrec.text.speller import LINE_START
from hmmrec.text.units import MARGIN

NONE = -1
_BEST, _BEAM = range(2)
_IMPOSSIBLE = np.float32(-np.inf)
_WORST = np.float32(-1e30)


class Settings(NamedTuple):
    """In units of emission scores."""

    lm_scale: np.float32
    letter_bonus: np.float32
    beam: np.float32
    max_active: int


class Search(NamedTuple):
    network: Network
    work: Workspace
    scorer: Scorer
    settings: Settings


@kernel
def run_search(search: Search, frames: int) -> tuple[int, float]:
    """The best path's last trace and its score. If `counters[OVERFLOW]` is not NONE, they mean nothing."""
    work, capacity = search.work, len(search.work.hypotheses) // 2
    _start(search)
    start, end, floor, offset = 0, 1, _WORST, 0.0
    for frame in range(frames):
        if is_nearly_full(work.lookahead):
            forget(work.lookahead)
            for index in range(start, end):
                work.hypotheses[index].row = NONE
        new_start = capacity - start
        work.counters[HYPOTHESES] = new_start
        # Scores stay relative to the best of the frame before, so that float32 serves lines of any length.
        top, work.bounds[_BEST] = work.bounds[_BEST], _WORST
        offset += top
        for index in range(start, end if frame else start):
            if work.hypotheses[index].best >= floor:
                _advance(search, index, frame, top)
        for index in range(start, end):
            if work.hypotheses[index].best >= floor:
                score, origin = _exit(search, index) if frame else (np.float32(0), np.int32(NONE))
                if score >= floor and work.hypotheses[index].node != FINISHED:
                    _expand(search, index, score - top, origin, floor - top, frame, new_start + capacity)
        if work.counters[OVERFLOW] != NONE:
            return NONE, 0.0
        start, end = new_start, work.counters[HYPOTHESES]
        floor = _prune(search, start, end)
    trace, score = _best_end(search, start, end, frames)
    return trace, offset + score


@inline
def _start(search: Search) -> None:
    work = search.work
    work.slots[:] = NONE
    work.ready[:] = NONE
    work.counters[TRACES], work.counters[OVERFLOW] = 0, NONE
    work.bounds[_BEST], work.bounds[_BEAM] = 0, search.settings.beam
    forget_runs(work.runs)
    first = work.hypotheses[0]
    first.history, first.node, first.joining = search.network.lm.start, OPEN, LINE_START
    first.half, first.row, first.ahead, first.best = search.network.halves.head[MARGIN, MARGIN], NONE, 0, 0


@inline
def _advance(search: Search, index: int, frame: int, top: float) -> None:
    """Move a hypothesis's states on by one frame, and keep it if it is still in the beam."""
    work, halves, old = search.work, search.network.halves, search.work.hypotheses[index]
    half, block = old.half, frame // BLOCK
    if work.ready[half] != block:
        work.ready[half] = block
        for position in range(halves.length[half]):
            require(search.scorer, halves.states[half, position], block)
    scores, origins = simd.load8(work.scores, index * MAX_HALF), simd.load8(work.origins, index * MAX_HALF)
    best, chosen = simd.add(scores, _moves(search, half, STAY)), origins
    for move in (STEP_IN, SKIP_IN):
        scores, origins = simd.shift(scores), simd.shift(origins)
        moved = simd.add(scores, _moves(search, half, move))
        best, chosen = simd.maximum(moved, best), simd.where_greater(moved, best, origins, chosen)
    emissions = simd.gather(search.scorer.scores, simd.load8(halves.states, half * MAX_HALF), frame % BLOCK)
    best = simd.add(simd.subtract(best, top), emissions)
    score = simd.largest(best)
    if score >= max(work.bounds[_BEST] - work.bounds[_BEAM], _WORST):
        new = work.counters[HYPOTHESES]
        work.counters[HYPOTHESES] += 1
        work.hypotheses[new] = old
        slot = _find(work, old.history, old.node, old.joining, half)
        work.slots[slot], work.hypotheses[new].slot, work.hypotheses[new].best = new, slot, score
        simd.store(work.scores, new * MAX_HALF, best)
        simd.store(work.origins, new * MAX_HALF, chosen)
        _note_best(work, old.node, score)


@inline
def _moves(search: Search, half: int, move: int) -> Any:
    return simd.load8(search.network.halves.moves, (4 * half + move) * MAX_HALF)


@inline
def _note_best(work: Workspace, node: int, score: float) -> None:
    # A line that has already ended must not set the beam: in a wide gap it would push out all that go on.
    if score > work.bounds[_BEST] and node != FINISHED:
        work.bounds[_BEST] = score


@inline
def _exit(search: Search, index: int) -> tuple[float, int]:
    """The score of leaving a hypothesis's half, and the trace behind it."""
    work, halves, half = search.work, search.network.halves, search.work.hypotheses[index].half
    last = halves.length[half] - 1
    other = max(last - 1, 0)
    stepping = work.scores[index, last] + halves.moves[half, LEAVE, last]
    skipping = work.scores[index, other] + halves.moves[half, LEAVE, other]
    return max(stepping, skipping), work.origins[index, last if stepping >= skipping else other]


@inline
def _expand(search: Search, index: int, score: float, origin: int, floor: float, frame: int, limit: int) -> None:
    """Enter every half that may follow the hypothesis, while the language model leaves it above `floor`."""
    halves, speller, tree, lm = search.network
    work, settings, old = search.work, search.settings, search.work.hypotheses[index]
    row = old.row
    if row == NONE:
        row = find_row(work.lookahead, tree, lm, state_of(work.runs, lm, old.history), old.node)
        if row == FULL:
            work.counters[OVERFLOW] = CHOICES
            return
        survivor = work.slots[_find(work, old.history, old.node, old.joining, old.half)]
        if survivor != NONE:
            work.hypotheses[survivor].row = row
    unit, is_tail = halves.unit[old.half], halves.is_tail[old.half]
    score -= settings.lm_scale * old.ahead
    if is_tail:
        origin = _trace(work, origin, unit, frame)
    else:
        score += settings.letter_bonus
        work.counters[VISIT] += 1
    traced = False
    for place in range(row, row + tree.end[old.node] - tree.first[old.node]):
        choice = work.lookahead.choices[place]
        entering = score + settings.lm_scale * choice.score
        if entering < floor:
            break
        edge = tree.edges[choice.edge]
        arcs = old.joining * speller.letters + edge.letter
        for arc in range(speller.first[arcs], speller.first[arcs + 1]):
            half = halves.tail[unit, speller.unit[arc]]
            if is_tail and half == old.half:
                half = halves.head[unit, speller.unit[arc]]
            elif not is_tail and work.visited[half] != work.counters[VISIT]:
                work.visited[half] = work.counters[VISIT]
            else:
                continue
            arrived = entering + emission(search.scorer, halves.states[half, 0], frame)
            if arrived < work.bounds[_BEST] - work.bounds[_BEAM]:
                continue
            history, node, joining, ahead, new_row = np.int64(old.history), old.node, old.joining, choice.score, row
            if is_tail:
                node, joining, new_row, traced = edge.target, speller.target[arc], NONE, True
                if edge.is_last:
                    history, correction = after_token(work.runs, tree, lm, history, edge.first_token, choice.state, choice.score)
                    arrived, ahead = arrived + settings.lm_scale * np.float32(correction), np.float32(0)
                    if history == FULL:
                        work.counters[OVERFLOW] = RUNS
                        return
            new = _hypothesis(work, history, node, joining, half, limit)
            if new == NONE:
                return
            if arrived > work.scores[new, 0]:
                entered = work.hypotheses[new]
                work.scores[new, 0], work.origins[new, 0] = arrived, origin
                entered.ahead, entered.best, entered.row = ahead, max(entered.best, arrived), max(entered.row, new_row)
                _note_best(work, node, arrived)
    if is_tail and not traced:
        work.counters[TRACES] -= 1


@inline
def _trace(work: Workspace, before: int, unit: int, end: int) -> int:
    if work.counters[TRACES] == len(work.traces):
        work.counters[OVERFLOW], work.counters[TRACES] = TRACES, 0
    trace = work.traces[work.counters[TRACES]]
    trace.before, trace.unit, trace.end = before, unit, end
    work.counters[TRACES] += 1
    return np.int32(work.counters[TRACES] - 1)  # type: ignore[return-value]


@inline
def _find(work: Workspace, history: int, node: int, joining: int, half: int) -> int:
    """The slot of the new frame's hypothesis, or the empty one where it belongs."""
    mask = len(work.slots) - 1
    slot = scatter((np.int64(history) << 32) + np.int64(node) * 1000003 + np.int64(half) * 8 + joining) & mask
    while work.slots[slot] != NONE:
        held = work.hypotheses[work.slots[slot]]
        if held.history == history and held.half == half and held.node == node and held.joining == joining:
            break
        slot = (slot + 1) & mask
    return slot


@inline
def _hypothesis(work: Workspace, history: int, node: int, joining: int, half: int, limit: int) -> int:
    """Find or make a hypothesis of the new frame; NONE if there is no room."""
    slot = _find(work, history, node, joining, half)
    if work.slots[slot] == NONE:
        index = work.counters[HYPOTHESES]
        if index == limit:
            work.counters[OVERFLOW] = HYPOTHESES
            return NONE
        work.counters[HYPOTHESES] += 1
        new = work.hypotheses[index]
        new.history, new.node, new.joining, new.half = history, node, joining, half
        new.row, new.slot, new.best = NONE, slot, _IMPOSSIBLE
        simd.store(work.scores, index * MAX_HALF, simd.fill8(_IMPOSSIBLE))
        work.slots[slot] = index
    return work.slots[slot]


@inline
def _prune(search: Search, start: int, end: int) -> float:
    """Clear the hash table, and return the score that keeps the beam and about `max_active` hypotheses."""
    work, beam = search.work, search.settings.beam
    for index in range(start, end):
        work.slots[work.hypotheses[index].slot] = NONE
    if work.bounds[_BEST] == _WORST:
        work.bounds[_BEST] = 0
    best, kept, bins = work.bounds[_BEST], beam, len(work.histogram)
    if end - start > search.settings.max_active:
        work.histogram[:] = 0
        for index in range(start, end):
            work.histogram[int(min(max((best - work.hypotheses[index].best) / beam * bins, 0), bins - 1))] += 1
        count = 0
        for place in range(bins):
            count += work.histogram[place]
            if count >= search.settings.max_active:
                kept = np.float32(beam * (place + 1) / bins)
                break
    # What the histogram would cut in the next frame is not worth making.
    work.bounds[_BEAM] = min(beam, kept * np.float32(1.1))
    return max(best - kept, _WORST)


@inline
def _best_end(search: Search, start: int, end: int, frames: int) -> tuple[int, float]:
    """The best hypothesis that ends the line or, if none survived, the best of all with its unfinished letter."""
    work = search.work
    best, origin, unit, finished = _IMPOSSIBLE, NONE, MARGIN, False
    for index in range(start, end):
        hypothesis = work.hypotheses[index]
        score, trace = _exit(search, index)
        if hypothesis.node == FINISHED and score > _IMPOSSIBLE and (score > best or not finished):
            best, origin, unit, finished = score, trace, MARGIN, True
        elif not finished and hypothesis.best > best:
            best, unit = hypothesis.best, search.network.halves.unit[hypothesis.half]
            origin = work.origins[index, work.scores[index].argmax()]
    return _trace(work, origin, unit, frames), best
