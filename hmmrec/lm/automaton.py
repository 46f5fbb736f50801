"""An n-gram model as a back-off automaton in flat arrays, for kernels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline
from hmmrec.lexicon.lexicon import START, UNKNOWN
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel

_BLOCK = 1 << 16  # histories whose arcs are sorted at a time


class Automaton(NamedTuple):
    """State s has the arcs `first[s]` to `first[s + 1]`, sorted by token. ROOT has one for every token."""

    start: int
    spelling_start: int  # see search.unknown_words
    first: np.ndarray
    token: np.ndarray
    score: np.ndarray
    target: np.ndarray
    backoff_state: np.ndarray
    backoff_score: np.ndarray


def build_automaton(model: NgramModel, tokens: Sequence[str], history: Sequence[str] = (START,)) -> Automaton:
    """Over just these tokens, numbered in this order, and starting after `history`.

    Tokens that the model lacks share the probability of `<unk>`.
    """
    # An n-gram that nothing extends is the same history as its suffix.
    is_state, suffixes = (np.diff(model.first_child) > 0) | (model.log_backoffs != 0), model.suffixes
    state = np.cumsum(is_state, dtype=np.int32) - np.int32(1)
    for level in map(model.nodes_of_order, range(1, model.order + 1)):
        state[level] = np.where(is_state[level], state[level], state[suffixes[level]])
    known = np.array([model.numbers.get(token, -1) for token in tokens])
    renumbered = np.full(len(model.tokens), -1, np.int32)
    renumbered[known[known >= 0]] = np.flatnonzero(known >= 0)

    room, states = len(model.keys) + len(tokens), int(is_state.sum())
    first, score = np.zeros(states + 1, np.int64), np.empty(room, np.float32)
    token, target, done = np.empty(room, np.int32), np.empty(room, np.int32), len(tokens)
    first[1], token[:done], target[:done] = done, np.arange(done), np.where(known < 0, ROOT, state[1 + known])
    score[:done] = np.where(
        known < 0, _share_of_unknown(model, int((known < 0).sum())), model.log_probabilities[1 + known]
    )
    for start, end in pairwise(model.first_child[np.append(np.arange(1, len(model.keys), _BLOCK), -1)]):
        parents, last = np.divmod(model.keys[start:end], len(model.tokens))
        kept = np.flatnonzero(renumbered[last] >= 0)
        kept = kept[np.argsort(parents[kept] * len(tokens) + renumbered[last[kept]])]
        arcs, done = slice(done, done + len(kept)), done + len(kept)
        token[arcs], target[arcs] = renumbered[last[kept]], state[start + kept]
        score[arcs] = model.log_probabilities[start + kept]
        np.add.at(first, state[parents[kept]] + 1, 1)

    node = np.array([ROOT])
    for name in history:
        node = model.extend(node, np.array([model.numbers.get(name, model.numbers[UNKNOWN])]))[0]
    backoffs = state[suffixes[is_state]], model.log_backoffs[is_state]
    return Automaton(int(state[node[0]]), ROOT, first.cumsum(), token[:done], score[:done], target[:done], *backoffs)


def _share_of_unknown(model: NgramModel, sharers: int) -> float:
    """Where `<unk>` is less likely than every token, as it is in a closed model, the rarest token stands in."""
    unigrams = model.log_probabilities[model.nodes_of_order(1)]
    return max(unigrams[model.numbers[UNKNOWN]], unigrams[unigrams > NEVER / 2].min(initial=0)) - np.log(
        max(sharers, 1)
    )


@inline
def first_arc_from(lm: Automaton, state: int, token: int) -> int:
    """The state's first arc whose token is not below `token`."""
    low, high = lm.first[state], lm.first[state + 1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if lm.token[middle] < token else (low, middle)
    return low


@inline
def next_state(lm: Automaton, state: int, token: int) -> tuple[int, float]:
    """The next state, and the token's log probability."""
    score = 0.0
    while True:
        arc = first_arc_from(lm, state, token)
        if arc < lm.first[state + 1] and lm.token[arc] == token:
            return lm.target[arc], score + lm.score[arc]
        score += lm.backoff_score[state]
        state = lm.backoff_state[state]
