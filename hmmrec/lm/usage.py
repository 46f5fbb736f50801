"""How often a model uses each of its n-grams, in the text that it would generate itself.

The product of a history's own probabilities would not do. Kneser-Ney's lower orders are made for backing off to,
and say little of how common an n-gram is (Chelba et al., 2010). So the model is run as a Markov chain until it has
nearly forgotten where it began.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lexicon.lexicon import END, START
from hmmrec.lm.ngrams import ROOT, NgramModel
from hmmrec.lm.trie import Trie, lower_score

_STEPS_PER_ORDER = 2
_UNSEEN_START = 0.01  # so that the chain also reaches what is far from the start of a sentence


class Usage(NamedTuple):
    """For each node, the share of all tokens that have it as their longest history, and that it predicts."""

    as_history: np.ndarray
    as_prediction: np.ndarray


class _Shares(NamedTuple):
    """Of what reaches a history: each child's share, what backing off would give that token, and what backs off."""

    own: np.ndarray
    lower: np.ndarray
    backoff: np.ndarray


def usage_of(model: NgramModel) -> Usage:
    trie, start = model.trie, 1 + model.numbers[START]
    shares = _Shares(np.exp(trie.log_probabilities), np.zeros(len(trie.keys), np.float32), np.exp(trie.log_backoffs))
    _find_lower_shares(trie, shares.lower)
    ends = np.flatnonzero(trie.keys % trie.size == model.numbers[END])
    histories, predictions = np.zeros((2, len(trie.keys)))  # single precision would not survive the subtractions
    histories[start], histories[ROOT] = 1 - _UNSEEN_START, _UNSEEN_START
    for _ in range(_STEPS_PER_ORDER * model.order):
        _step(trie, shares, histories, predictions)
        histories, predictions = predictions, histories
        histories[start] += histories[ends].sum()
        histories[ends] = 0
    as_history = histories.astype(np.float32)
    _step(trie, shares, histories, predictions)
    del histories, shares
    return Usage(as_history, predictions.astype(np.float32))


def gathered(model: NgramModel, shares: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Each node's share, with those of the longer ones that end with it, as far up as the next that is kept."""
    sums = shares.astype(np.float64)
    _gather(model.suffixes, kept, sums)
    return sums


@kernel
def _find_lower_shares(trie: Trie, lower: np.ndarray) -> None:
    for parent in range(1, len(trie.keys)):
        for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
            lower[node] = trie.log_backoffs[parent] + lower_score(trie, parent, node)
    for node in range(1 + trie.size, len(lower)):
        lower[node] = np.exp(lower[node])


@kernel
def _step(trie: Trie, shares: _Shares, histories: np.ndarray, predictions: np.ndarray) -> None:
    """Predicts one token, and uses `histories` up.

    A history passes its back-off share to its suffix whole. What that gives to the tokens that it lists is taken back.
    """
    for node in range(len(histories) - 1, 0, -1):
        histories[trie.suffixes[node]] += histories[node] * shares.backoff[node]
    predictions[ROOT] = 0
    for parent in range(len(histories)):
        reached = histories[parent]
        for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
            predictions[node] = reached * shares.own[node]
            predictions[trie.suffixes[node]] -= reached * shares.lower[node]


@kernel
def _gather(suffixes: np.ndarray, kept: np.ndarray, sums: np.ndarray) -> None:
    for node in range(len(sums) - 1, 0, -1):
        sums[suffixes[node]] += 0.0 if kept[node] else sums[node]
