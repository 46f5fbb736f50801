"""An n-gram model as a back-off automaton in flat arrays, for kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import inline
from hmmrec.lexicon.lexicon import START, UNKNOWN
from hmmrec.lm.kneser_ney import NEVER
from hmmrec.lm.ngrams import ROOT, NgramModel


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
    parents, suffixes = model.parents, model.suffixes
    # An n-gram that nothing extends is the same history as its suffix.
    is_state = (np.bincount(parents[1:], minlength=len(parents)) > 0) | (model.log_backoffs != 0)
    state = np.cumsum(is_state) - 1
    for level in map(slice, model.first_of_order[1:], model.first_of_order[2:]):
        state[level] = np.where(is_state[level], state[level], state[suffixes[level]])

    known = np.array([model.numbers.get(token, -1) for token in tokens])
    renumbered = np.full(len(model.tokens), -1)
    renumbered[known[known >= 0]] = np.flatnonzero(known >= 0)
    arc_tokens = renumbered[model.keys % len(model.tokens)]
    nodes, missing = np.flatnonzero(arc_tokens[1:] >= 0) + 1, np.flatnonzero(known < 0)
    unigrams = model.log_probabilities[1 : 1 + len(model.tokens)]
    unknown = max(unigrams[model.numbers[UNKNOWN]], unigrams[unigrams > NEVER / 2].min(initial=0)) - np.log(
        max(len(missing), 1)
    )

    source = np.append(state[parents[nodes]], np.full(len(missing), ROOT))
    token = np.append(arc_tokens[nodes], missing)
    order = np.argsort(source * len(tokens) + token)
    start = np.array([ROOT])
    for name in history:
        start = model.extend(start, np.array([model.numbers.get(name, model.numbers[UNKNOWN])]))[0]
    return Automaton(
        int(state[start[0]]),
        ROOT,
        offsets(np.bincount(source, minlength=is_state.sum())),
        token[order].astype(np.int32),
        np.append(model.log_probabilities[nodes], np.full(len(missing), unknown))[order].astype(np.float32),
        np.append(state[nodes], np.full(len(missing), ROOT))[order].astype(np.int32),
        state[suffixes[is_state]].astype(np.int32),
        model.log_backoffs[is_state],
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
