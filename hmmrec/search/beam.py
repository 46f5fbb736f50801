"""The time-synchronous beam search.

A hypothesis is half a unit, with all its states in one vector. Leaving a head, the search picks the tails that fit
the letters that may come next; leaving a tail, it picks the heads of those letters. Both walk the same look-ahead
row from the likeliest letter down, so contexts and letter forms cross token boundaries like any other.
"""

from typing import Any, NamedTuple

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.jit import float32, inline, int32, int64, kernel
from hmmrec.compiled.table import scatter
from hmmrec.hmm.halves import LEAVE, SKIP_IN, STAY, STEP_IN
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.lm.automaton import next_state
from hmmrec.search.backward_runs import after_token, forget_runs, state_of
from hmmrec.search.lookahead import FULL, find_row, forget, is_nearly_full
from hmmrec.search.network import SHARED_BIT, Network, tail_bit
from hmmrec.search.prefix_tree import FINISHED, OPEN, SPELLING
from hmmrec.search.prospects import Prospects
from hmmrec.search.traces import NONE
from hmmrec.search.workspace import CHOICES, HISTORY, HYPOTHESES, OVERFLOW, RUNS, TRACES, Workspace
from hmmrec.text.speller import LINE_START
from hmmrec.text.units import MARGIN

_BEST, _BEAM = range(2)
_IMPOSSIBLE = float32(-np.inf)
_WORST = float32(-1e30)
_WIDENING = float32(1.1)
_EXIT_BEAM = float32(0.8)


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
        top, work.bounds[_BEST] = work.bounds[_BEST], _WORST
        offset += top
        for index in range(start, end if frame else start):
            if work.hypotheses[index].best >= floor:
                _advance(search, index, frame, top)
        for index in range(start, end):
            if work.hypotheses[index].best >= floor:
                score, origin = _exit(search, index) if frame else (float32(0), int32(NONE))
                old = work.hypotheses[index]
                door = search.prospects.doors[frame, search.network.loop.door_out[old.half]]
                least = max(work.bounds[_BEST] - _EXIT_BEAM * work.bounds[_BEAM] - door, _WORST)
                if score - top + max(search.settings.letter_bonus, 0) >= least and old.node != FINISHED:
                    step = Step(score - top, offset, old.ahead, old.half, origin, least, frame, new_start + capacity)
                    _expand(search, index, step)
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
    work.bounds[_BEST], work.bounds[_BEAM] = 0, search.settings.beam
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
    if score >= max(work.bounds[_BEST] - work.bounds[_BEAM], _WORST):
        new = work.counters[HYPOTHESES]
        work.counters[HYPOTHESES] += 1
        work.hypotheses[new] = old
        slot = _find(work, old.history, old.node, old.joining, half)
        kept = work.hypotheses[new]
        work.slots[slot], kept.slot, kept.best, kept.entry = new, slot, score, NONE
        simd.store(work.scores, new * MAX_HALF, best)
        simd.store(work.origins, new * MAX_HALF, chosen)
        _note_best(work, old.node, score)


@inline
def _moves(search: Search, half: int, move: int) -> Any:
    return simd.load8(search.network.halves.moves, (4 * half + move) * MAX_HALF)


@inline
def _prospect(search: Search, half: int, frame: int) -> float:
    """From the half's first state."""
    return search.prospects.after[frame, search.network.loop.first[half]]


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
def _expand(search: Search, index: int, step: Step) -> None:
    """Enter every half that may follow the hypothesis, while the language model leaves it above the floor."""
    network, work, old = search.network, search.work, search.work.hypotheses[index]
    row = _row_of(search, index)
    if row == FULL:
        work.counters[OVERFLOW] = CHOICES
        return
    choices = work.lookahead.choices[row : row + network.tree.end[old.node] - network.tree.first[old.node]]
    score, unit = step.score - search.settings.lm_scale * old.ahead, network.halves.unit[old.half]
    tail_sets, speller = network.tail_sets[unit, old.joining], network.speller
    is_tail = network.halves.is_tail[old.half]
    wanted = tail_bit(network, unit, old.half) if is_tail else int64(tail_sets[-1])
    score += float32(0) if is_tail else search.settings.letter_bonus
    doors, least = search.prospects.doors[step.frame], work.bounds[_BEST] - _EXIT_BEAM * work.bounds[_BEAM]
    if not is_tail:
        wanted &= _promising_tails(search, unit, step.frame, least - score - search.settings.lm_scale * choices[0].score)
    for place in range(len(choices)):
        choice = choices[place]
        entering = score + search.settings.lm_scale * choice.score
        if entering < step.floor or not wanted:
            break
        if is_tail and entering + doors[np.uint64(choice.letter)] < least:
            continue
        if not tail_sets[np.uint64(choice.letter)] & wanted:
            continue
        arcs = np.uint64(old.joining * speller.letters + choice.letter)
        for arc in range(speller.first[arcs], speller.first[arcs + np.uint64(1)]):
            following = np.uint64(speller.unit[arc])
            half = network.halves.tail[unit, following]
            if is_tail and half == old.half:
                half = network.halves.head[unit, following]
            elif not is_tail and tail_bit(network, unit, half) & wanted:
                wanted &= ~tail_bit(network, unit, half) | SHARED_BIT
            else:
                continue
            first = search.prospects.emissions[step.frame, network.halves.states[half, 0]]
            if entering + first + _prospect(search, half, step.frame) < least:
                continue
            if is_tail:
                _enter_head(search, old.history, choice, speller.target[arc], half, step, entering, first)
            else:
                new = _hypothesis(work, old.history, old.node, old.joining, half, step.limit)
                _enter(search, new, step, Entry(entering, first, choice.score, choice.score, int64(row)))


@inline
def _promising_tails(search: Search, unit: int, frame: int, least: float) -> int:
    network, bits = search.network, 0
    half = int64(network.first_tail[unit])
    while half < len(network.halves.unit) and network.halves.unit[half] == unit:
        merit = search.prospects.emissions[frame, network.halves.states[half, 0]] + _prospect(search, half, frame)
        bits |= tail_bit(network, unit, half) * (merit >= least)
        half += 1
    return bits


@inline
def _row_of(search: Search, index: int) -> int:
    work, old = search.work, search.work.hypotheses[index]
    if old.row != NONE:
        return old.row
    tree, lm = search.network.tree, search.network.lm
    row = find_row(work.lookahead, tree, lm, state_of(work.runs, lm, old.history), old.node)
    survivor = work.slots[_find(work, old.history, old.node, old.joining, old.half)]
    if survivor != NONE:
        work.hypotheses[survivor].row = row
    return row


@inline
def _enter_head(
    search: Search, history: int, choice: Any, joining: int, half: int, step: Step, score: float, first: float
) -> None:
    """Follow an edge of the prefix tree; at a token's end, the language model moves on too."""
    work, tree, lm = search.work, search.network.tree, search.network.lm
    edge, ahead, following, correction = tree.edges[choice.edge], choice.score, int64(history), 0.0
    if edge.is_last:
        token, state, paid = edge.first_token, choice.state, np.float64(choice.score)
        if edge.spells:
            following, token = lm.spelling_start, edge.spells
            state, paid = next_state(lm, following, token)
        following, correction = after_token(work.runs, tree, lm, following, token, state, paid)
        score, ahead = score + search.settings.lm_scale * float32(correction), float32(0)
        spelled = tree.first[SPELLING] <= choice.edge < tree.end[SPELLING]
        if search.settings.carries and edge.target == FINISHED and not spelled:
            following = int64(state_of(work.runs, lm, history))
    if following == FULL:
        work.counters[OVERFLOW] = RUNS
    else:
        entry = Entry(score, first, choice.score + float32(correction), ahead, int64(NONE))
        _enter(search, _hypothesis(work, following, edge.target, joining, half, step.limit), step, entry)


@inline
def _enter(search: Search, index: int, step: Step, entry: Entry) -> None:
    """Offer a path to a hypothesis's first state. One that loses may stay for the lattice."""
    if index == NONE:
        return
    work, entered, score = search.work, search.work.hypotheses[index], entry.score + entry.first
    wins = score > work.scores[index, 0]
    if score > work.scores[index, 0] - search.settings.lattice_beam:
        entered.entry = _trace(work, entered.entry, step, entry.score, entry.lm - step.ahead, wins)
    if wins:
        work.scores[index, 0], work.origins[index, 0] = score, entered.entry
        merit = score + _prospect(search, entered.half, step.frame)
        entered.ahead, entered.best, entered.row = entry.ahead, max(entered.best, merit), max(entered.row, entry.row)
        _note_best(work, entered.node, merit)


@inline
def _trace(work: Workspace, rival: int, step: Step, score: float, lm: float, wins: bool) -> int:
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
def _find(work: Workspace, history: int, node: int, joining: int, half: int) -> int:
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
        new.row, new.entry, new.slot, new.best = NONE, NONE, slot, _IMPOSSIBLE
        simd.store(work.scores, index * MAX_HALF, simd.fill8(_IMPOSSIBLE))
        work.slots[slot] = index
    return work.slots[slot]


@inline
def _prune(search: Search, start: int, end: int) -> float:
    """Clear the hash table, and return the score that keeps the beam and about `max_active` hypotheses."""
    work, beam, worst = search.work, search.settings.beam, float32(np.inf)
    for index in range(start, end):
        work.slots[work.hypotheses[index].slot] = NONE
        if work.hypotheses[index].best > _WORST:
            worst = min(worst, work.hypotheses[index].best)
    if work.bounds[_BEST] == _WORST:
        work.bounds[_BEST] = 0
    best, kept, bins = work.bounds[_BEST], beam, len(work.histogram)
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
    work.bounds[_BEAM] = min(beam, min(kept, work.bounds[_BEAM]) * _WIDENING)
    return max(best - kept, _WORST)


@inline
def _best_end(search: Search, start: int, end: int, frames: int, offset: float) -> tuple[int, bool]:
    """The list of the paths that end the line; or else that are in a token's last letter; or else of all."""
    work, rank, best, last = search.work, -1, _IMPOSSIBLE, int32(NONE)
    for index in range(start, end):
        old = work.hypotheses[index]
        score, origin = _exit(search, index)
        own_rank = 2 if old.node == FINISHED and score > _IMPOSSIBLE else int(old.node <= FINISHED)
        if own_rank < 2:
            score, origin = old.best, work.origins[index, work.scores[index].argmax()]
        if own_rank > rank:
            rank, best, last = own_rank, _IMPOSSIBLE, int32(NONE)
        if own_rank == rank and (score > best or last == NONE or rank == 2):
            score += float32(0) if search.network.halves.is_tail[old.half] else search.settings.letter_bonus
            step = Step(score, offset, old.ahead, old.half, origin, _WORST, frames, 0)
            last = _trace(work, last if rank == 2 else NONE, step, score, 0.0, score > best or rank < 2)
            if score > best:
                best, work.counters[HISTORY] = score, old.history if rank == 2 else NONE
    return last, rank > 0
