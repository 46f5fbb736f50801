"""Scoring digits and Latin inside Arabic, which are scanned backwards, with a language model in logical order.

While such a run lasts, a hypothesis's history is the list of the run's tokens, and it pays for them in scan order
as an estimate. When the run ends they are scored in logical order, and the difference is settled.

A *history* is a state of the automaton or, above those, an entry of this table.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, int64
from hmmrec.compiled.table import EMPTY, Table, find_slot, new_table
from hmmrec.lm.automaton import Automaton, step
from hmmrec.search.lookahead import FULL
from hmmrec.search.prefix_tree import PrefixTree
from hmmrec.text.bidi import LETTER_RUN

RUN = np.dtype([("before", "i4"), ("token", "i4"), ("kind", "i4"), ("state", "i4"), ("paid", "f4")])


class Runs(NamedTuple):
    numbers: Table
    entries: np.ndarray
    used: np.ndarray


def new_runs(capacity: int) -> Runs:
    return Runs(new_table(capacity), np.empty(capacity, RUN), np.zeros(1, np.int64))


@inline
def forget_runs(runs: Runs) -> None:
    if runs.used[0]:
        runs.numbers.keys[:] = EMPTY
        runs.used[0] = 0


@inline
def state_of(runs: Runs, lm: Automaton, history: int) -> int:
    states = len(lm.backoff_state)
    return history if history < states else runs.entries[history - states].state


@inline
def after_token(
    runs: Runs, tree: PrefixTree, lm: Automaton, history: int, token: int, state: int, score: float
) -> tuple[int, float]:
    """The next history (or FULL) and the correction, after a token that led to `state` for `score` in scan order."""
    states, kind, paid = len(lm.backoff_state), int64(tree.run_kinds[token]), np.float64(score)
    if history >= states:
        run = runs.entries[history - states]
        paid += run.paid
        if not kind and not tree.bridges[token] & run.kind:
            settled, owed = _in_logical_order(runs, tree, lm, history, token)
            return settled, owed - paid
        kind = kind or run.kind & LETTER_RUN  # a number goes on across one separator only
    elif not kind:
        return int64(state), 0.0
    key = int64(history) * len(tree.run_kinds) + token
    slot = find_slot(runs.numbers, key)
    if runs.numbers.keys[slot] == EMPTY:
        if runs.used[0] == len(runs.entries):
            return FULL, 0.0
        new = runs.entries[runs.used[0]]
        new.before, new.token, new.kind, new.state, new.paid = history, token, kind, state, paid
        runs.numbers.keys[slot], runs.numbers.values[slot] = key, runs.used[0]
        runs.used[0] += 1
    return states + runs.numbers.values[slot], 0.0


@inline
def _in_logical_order(runs: Runs, tree: PrefixTree, lm: Automaton, history: int, token: int) -> tuple[int, float]:
    """Score the run from its last token to its first, then the neutral tokens that trail it, and then `token`."""
    states, entries = len(lm.backoff_state), runs.entries
    last, trailing = history, 0
    while not tree.run_kinds[entries[last - states].token]:
        last, trailing = entries[last - states].before, trailing + 1
    state = last
    while state >= states:
        state = entries[state - states].before
    total = 0.0
    while trailing >= 0:
        if last >= states:
            following, last = entries[last - states].token, entries[last - states].before
        else:
            place = history
            for _ in range(trailing - 1):
                place = entries[place - states].before
            following, trailing = entries[place - states].token if trailing else token, trailing - 1
        state, score = step(lm, state, following)
        total += score
    return state, total
