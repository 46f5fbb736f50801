"""Scoring digits and Latin inside Arabic, which are scanned backwards, with a language model in logical order.

While such a run lasts, a hypothesis's history is the list of the run's tokens. Each new token comes before the
others in logical order, so the run is scored afresh, as if it ended there, and the difference is settled.

A *history* is a state of the automaton or, above those, an entry of this table.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, int64
from hmmrec.compiled.table import EMPTY, Table, find_slot, new_table
from hmmrec.lm.automaton import Automaton, next_state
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
    """The next history (or FULL), and a correction to `score`, which led to `state` with the token put last."""
    states, kind, paid = len(lm.backoff_state), int64(tree.run_kinds[token]), np.float64(score)
    goes_on = kind != 0
    if history >= states:
        run = runs.entries[history - states]
        paid, goes_on = paid + run.paid, goes_on or (tree.bridges[token] & run.kind) != 0
        kind = kind or run.kind & LETTER_RUN  # a number goes on across one separator only
    if not goes_on:
        return int64(state), 0.0
    key = int64(history) * len(tree.run_kinds) + token
    slot = find_slot(runs.numbers, key)
    if runs.numbers.keys[slot] == EMPTY:
        if runs.used[0] == len(runs.entries):
            return FULL, 0.0
        new = runs.entries[runs.used[0]]
        new.before, new.token, new.kind, new.state, new.paid = history, token, kind, state, paid
        if tree.run_kinds[token]:  # a neutral token stays last until more of the run follows
            new.state, new.paid = _in_logical_order(runs, lm, states + runs.used[0])
        runs.numbers.keys[slot], runs.numbers.values[slot] = key, runs.used[0]
        runs.used[0] += 1
    return states + runs.numbers.values[slot], runs.entries[runs.numbers.values[slot]].paid - paid


@inline
def _in_logical_order(runs: Runs, lm: Automaton, history: int) -> tuple[int, float]:
    """The state after a run's tokens from the last scanned to the first, and their log probability."""
    states, state, total = len(lm.backoff_state), history, 0.0
    while state >= states:
        state = runs.entries[state - states].before
    while history >= states:
        entry = runs.entries[history - states]
        state, score = next_state(lm, state, entry.token)
        history, total = entry.before, total + score
    return state, total
