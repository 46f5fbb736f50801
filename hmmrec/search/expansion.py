"""Where a path may go when it leaves half a unit.

Leaving a head, the search picks the tails that fit the letters that may come next; leaving a tail, it picks the heads
of those letters. Both walk the same look-ahead row from the likeliest letter down, so contexts and letter forms cross
token boundaries like any other.
"""

from typing import Any

import numpy as np

from hmmrec.compiled.jit import float32, inline, int64
from hmmrec.lm.automaton import next_state
from hmmrec.search.backward_runs import after_token, state_of
from hmmrec.search.hypotheses import BEAM, BEST, Entry, Search, Step, enter, find_slot, hypothesis_for, prospect_of
from hmmrec.search.lookahead import FULL, find_row
from hmmrec.search.network import SHARED_BIT, tail_bit
from hmmrec.search.prefix_tree import FINISHED, SPELLING
from hmmrec.search.traces import NONE
from hmmrec.search.workspace import CHOICES, OVERFLOW, RUNS

EXIT_BEAM = float32(0.8)


@inline
def expand(search: Search, index: int, step: Step) -> None:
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
    doors, least = search.prospects.doors[step.frame], work.bounds[BEST] - EXIT_BEAM * work.bounds[BEAM]
    if not is_tail:
        wanted &= _promising_tails(
            search, unit, step.frame, least - score - search.settings.lm_scale * choices[0].score
        )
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
            if entering + first + prospect_of(search, half, step.frame) < least:
                continue
            if is_tail:
                _enter_head(search, old.history, choice, speller.target[arc], half, step, entering, first)
            else:
                new = hypothesis_for(work, old.history, old.node, old.joining, half, step.limit)
                enter(search, new, step, Entry(entering, first, choice.score, choice.score, int64(row)))


@inline
def _promising_tails(search: Search, unit: int, frame: int, least: float) -> int:
    network, bits = search.network, 0
    half = int64(network.first_tail[unit])
    while half < len(network.halves.unit) and network.halves.unit[half] == unit:
        merit = search.prospects.emissions[frame, network.halves.states[half, 0]] + prospect_of(search, half, frame)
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
    survivor = work.slots[find_slot(work, old.history, old.node, old.joining, old.half)]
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
        enter(search, hypothesis_for(work, following, edge.target, joining, half, step.limit), step, entry)
