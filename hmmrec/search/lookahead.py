"""Language model look-ahead: for a state and a tree node, the node's edges from the likeliest down.

An edge's score is its token's log probability if it ends one, and otherwise a bound on those of the tokens below
it. A row is the back-off state's row, shifted, with the state's own few arcs put in; rows are cached.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import float32, inline, int32, int64
from hmmrec.compiled.table import EMPTY, Table, find_slot, new_table
from hmmrec.lm.automaton import Automaton, first_arc_from
from hmmrec.lm.ngrams import ROOT
from hmmrec.search.prefix_tree import PrefixTree

CHOICE = np.dtype([("score", "f4"), ("edge", "i4"), ("letter", "i4"), ("state", "i4")])
FULL = -1
_CHOICES, _ROWS = range(2)


class Lookahead(NamedTuple):
    rows: Table  # where each row starts in `choices`
    choices: np.ndarray
    used: np.ndarray
    own: np.ndarray  # scratch: for each of a node's edges, the best of the state's own arcs


def new_lookahead(tree: PrefixTree, capacity: int) -> Lookahead:
    own = np.zeros((tree.end - tree.first).max(), CHOICE)
    return Lookahead(new_table(capacity // 16 + 1), np.empty(capacity, CHOICE), np.zeros(2, np.int64), own)


@inline
def is_nearly_full(cache: Lookahead) -> bool:
    return 4 * cache.used[_CHOICES] > 3 * len(cache.choices) or 8 * cache.used[_ROWS] > 3 * len(cache.rows.keys)


@inline
def forget(cache: Lookahead) -> None:
    cache.rows.keys[:] = EMPTY
    cache.used[:] = 0


@inline
def find_row(cache: Lookahead, tree: PrefixTree, lm: Automaton, state: int, node: int) -> int:
    """Where the row starts in `cache.choices`, or FULL."""
    nodes = len(tree.first)
    while True:
        # Back off to a cached row, then build the one above it.
        missing, missing_slot, lower, current = -1, 0, FULL, int64(state)
        while True:
            slot = find_slot(cache.rows, current * nodes + node)
            if cache.rows.keys[slot] != EMPTY:
                lower = cache.rows.values[slot]
                break
            missing, missing_slot = current, slot
            if current == ROOT:
                break
            current = int64(lm.backoff_state[current])
        if missing < 0:
            return lower
        row, size = cache.used[_CHOICES], tree.end[node] - tree.first[node]
        if row + size > len(cache.choices) or 2 * cache.used[_ROWS] >= len(cache.rows.keys):
            return FULL
        _own_arcs(cache.own, tree, lm, missing, node)
        _merge(cache, tree, node, lower, lm.backoff_score[missing], cache.choices[row : row + size])
        cache.rows.keys[missing_slot], cache.rows.values[missing_slot] = missing * nodes + node, row
        cache.used[_CHOICES] += size
        cache.used[_ROWS] += 1


@inline
def _own_arcs(own: np.ndarray, tree: PrefixTree, lm: Automaton, state: int, node: int) -> None:
    edges = tree.edges[tree.first[node] : tree.end[node]]
    arc, end = first_arc_from(lm, state, edges[0].first_token), lm.first[state + 1]
    previous = arc
    for i in range(len(edges)):
        if i and edges[i].first_token == edges[i - 1].first_token:
            arc = previous
        own[i].score, previous = -np.inf, arc
        while arc < end and lm.token[arc] < edges[i].end_token:
            if lm.score[arc] > own[i].score:
                own[i].score, own[i].state = lm.score[arc], lm.target[arc]
            arc += 1
        own[i].score += edges[i].weight


@inline
def _merge(cache: Lookahead, tree: PrefixTree, node: int, lower: int, backoff: float, row: np.ndarray) -> None:
    first = tree.first[node]
    for i in range(len(row)):
        if lower == FULL:
            score, edge, state = float32(-np.inf), int32(first + i), int32(ROOT)
        else:
            below = cache.choices[lower + i]
            score, edge, state = below.score + backoff, below.edge, below.state
        own = cache.own[edge - first]
        if own.score > -np.inf and (own.score > score or tree.edges[edge].is_last):
            score, state = own.score, own.state
        place = i
        while place > 0 and row[place - 1].score < score:
            row[place] = row[place - 1]
            place -= 1
        new = row[place]
        new.score, new.edge, new.letter, new.state = score, edge, tree.edges[edge].letter, state
