"""The time-synchronous beam search: moving hypotheses on, frame by frame, and pruning them."""

from typing import Any

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.jit import float32, inline, int32, kernel
from hmmrec.hmm.halves import LEAVE, SKIP_IN, STAY, STEP_IN
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.lm.automaton import next_state
from hmmrec.search.backward_runs import forget_runs
from hmmrec.search.expansion import EXIT_BEAM, expand
from hmmrec.search.hypotheses import BEAM, BEST, IMPOSSIBLE, Search, Step, add_trace, find_slot, note_best
from hmmrec.search.lookahead import forget, is_nearly_full
from hmmrec.search.prefix_tree import FINISHED, OPEN
from hmmrec.search.traces import NONE
from hmmrec.search.workspace import HISTORY, HYPOTHESES, OVERFLOW, TRACES
from hmmrec.text.speller import LINE_START
from hmmrec.text.units import MARGIN

_WORST = float32(-1e30)
_WIDENING = float32(1.1)


@kernel
def run_search(search: Search, frames: int) -> tuple[int, bool]:
    """The best path's last trace, and whether its last token is whole.

    If `counters[OVERFLOW]` is not NONE, they mean nothing.
    """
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
        top, work.bounds[BEST] = work.bounds[BEST], _WORST
        offset += top
        for index in range(start, end if frame else start):
            if work.hypotheses[index].best >= floor:
                _advance(search, index, frame, top)
        for index in range(start, end):
            if work.hypotheses[index].best >= floor:
                score, origin = _exit(search, index) if frame else (float32(0), int32(NONE))
                old = work.hypotheses[index]
                door = search.prospects.doors[frame, search.network.loop.door_out[old.half]]
                least = max(work.bounds[BEST] - EXIT_BEAM * work.bounds[BEAM] - door, _WORST)
                if score - top + max(search.settings.letter_bonus, 0) >= least and old.node != FINISHED:
                    step = Step(score - top, offset, old.ahead, old.half, origin, least, frame, new_start + capacity)
                    expand(search, index, step)
        if work.counters[OVERFLOW] != NONE:
            return NONE, False
        start, end = new_start, work.counters[HYPOTHESES]
        floor = _prune(search, start, end)
    return _best_end(search, start, end, frames, offset)


@inline
def _start(search: Search) -> None:
    work = search.work
    work.slots[:] = NONE
    work.counters[TRACES], work.counters[OVERFLOW], work.counters[HISTORY] = 0, NONE, NONE
    work.bounds[BEST], work.bounds[BEAM] = 0, search.settings.beam
    forget_runs(work.runs)
    first = work.hypotheses[0]
    first.history, first.node, first.joining = search.settings.history, OPEN, LINE_START
    if search.settings.gap != NONE:
        first.history = next_state(search.network.lm, search.settings.history, search.settings.gap)[0]
    first.half, first.row, first.ahead, first.best = search.network.halves.head[MARGIN, MARGIN], NONE, 0, 0


@inline
def _advance(search: Search, index: int, frame: int, top: float) -> None:
    """Move a hypothesis's states on by one frame, and keep it if it is still in the beam."""
    work, halves, old = search.work, search.network.halves, search.work.hypotheses[index]
    half = old.half
    scores, origins = simd.load8(work.scores, index * MAX_HALF), simd.load8(work.origins, index * MAX_HALF)
    best, chosen = simd.add(scores, _moves(search, half, STAY)), origins
    for move in (STEP_IN, SKIP_IN):
        scores, origins = simd.shift(scores), simd.shift(origins)
        moved = simd.add(scores, _moves(search, half, move))
        best, chosen = simd.maximum(moved, best), simd.where_greater(moved, best, origins, chosen)
    emissions = simd.gather(search.prospects.emissions[frame], simd.load8(halves.states, half * MAX_HALF), 1, 0)
    best = simd.add(simd.subtract(best, top), emissions)
    score = simd.largest(simd.add(best, simd.load8(search.prospects.after[frame], search.network.loop.first[half])))
    if score >= max(work.bounds[BEST] - work.bounds[BEAM], _WORST):
        new = work.counters[HYPOTHESES]
        work.counters[HYPOTHESES] += 1
        work.hypotheses[new] = old
        slot = find_slot(work, old.history, old.node, old.joining, half)
        kept = work.hypotheses[new]
        work.slots[slot], kept.slot, kept.best, kept.entry = new, slot, score, NONE
        simd.store(work.scores, new * MAX_HALF, best)
        simd.store(work.origins, new * MAX_HALF, chosen)
        note_best(work, old.node, score)


@inline
def _moves(search: Search, half: int, move: int) -> Any:
    return simd.load8(search.network.halves.moves, (4 * half + move) * MAX_HALF)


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
def _prune(search: Search, start: int, end: int) -> float:
    """Clear the hash table, and return the score that keeps the beam and about `max_active` hypotheses."""
    work, beam, worst = search.work, search.settings.beam, float32(np.inf)
    for index in range(start, end):
        work.slots[work.hypotheses[index].slot] = NONE
        if work.hypotheses[index].best > _WORST:
            worst = min(worst, work.hypotheses[index].best)
    if work.bounds[BEST] == _WORST:
        work.bounds[BEST] = 0
    best, kept, bins = work.bounds[BEST], beam, len(work.histogram)
    if end - start > search.settings.max_active:
        work.histogram[:], span = 0, min(beam, max(best - worst, float32(1)))
        for index in range(start, end):
            work.histogram[int(min(max((best - work.hypotheses[index].best) / span * bins, 0), bins - 1))] += 1
        count = 0
        for place in range(bins):
            count += work.histogram[place]
            if count >= search.settings.max_active:
                kept = float32(span * (place + 1) / bins)
                break
    # What the histogram would cut in the next frame is not worth making.
    work.bounds[BEAM] = min(beam, min(kept, work.bounds[BEAM]) * _WIDENING)
    return max(best - kept, _WORST)


@inline
def _best_end(search: Search, start: int, end: int, frames: int, offset: float) -> tuple[int, bool]:
    """The list of the paths that end the line; or else that are in a token's last letter; or else of all."""
    work, rank, best, last = search.work, -1, IMPOSSIBLE, int32(NONE)
    for index in range(start, end):
        old = work.hypotheses[index]
        score, origin = _exit(search, index)
        own_rank = 2 if old.node == FINISHED and score > IMPOSSIBLE else int(old.node <= FINISHED)
        if own_rank < 2:
            score, origin = old.best, work.origins[index, work.scores[index].argmax()]
        if own_rank > rank:
            rank, best, last = own_rank, IMPOSSIBLE, int32(NONE)
        if own_rank == rank and (score > best or last == NONE or rank == 2):
            score += float32(0) if search.network.halves.is_tail[old.half] else search.settings.letter_bonus
            step = Step(score, offset, old.ahead, old.half, origin, _WORST, frames, 0)
            last = add_trace(work, last if rank == 2 else NONE, step, score, 0.0, score > best or rank < 2)
            if score > best:
                best, work.counters[HISTORY] = score, old.history if rank == 2 else NONE
    return last, rank > 0
