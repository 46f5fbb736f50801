"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998).

    p(w | h) = (c(h w) - D(c(h w))) / c(h .) + backoff(h) * p(w | h less its first token)

Below the highest order, c counts the distinct tokens seen before an n-gram, unless it starts the sentence.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import END, RESERVED, START
from hmmrec.lm.ngrams import ROOT, NgramModel

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])
_START, _END = RESERVED.index(START), RESERVED.index(END)
NEVER = -99 * np.log(10)


@dataclass
class _Level:
    """The n-grams of one length. `parents` and `suffixes` index the level below."""

    parents: np.ndarray
    tokens: np.ndarray
    suffixes: np.ndarray
    counts: np.ndarray


def estimate(sentences: Iterable[Sequence[str]], order: int, vocabulary: Iterable[str] = ()) -> NgramModel:
    """Tokens of `vocabulary` that no sentence has get the probability of `<unk>`."""
    if order < 1:
        raise HmmrecError(f"the order must be 1 or more, not {order}")
    tokens, stream = _numbered(sentences, vocabulary)
    levels = _count(stream, len(tokens), order)
    keys, probabilities, backoffs = [np.array([-1])], [np.array([1 / (len(tokens) - 1)])], []
    first_parent = ROOT
    for level, above in zip(levels, [*levels[1:], None]):
        counts = level.counts
        if above is not None:
            preceded = np.bincount(above.suffixes, minlength=len(counts))
            counts = np.where(preceded > 0, preceded, counts)
        counts = np.where(level.tokens == _START, 0, counts)
        taken = _discounts(counts)[np.minimum(counts, 3)]
        totals = np.bincount(level.parents, counts, len(keys[-1]))
        backoff = np.where(totals > 0, np.bincount(level.parents, taken, len(totals)) / np.maximum(totals, 1), 1)
        probabilities.append(
            (counts - taken) / totals[level.parents] + backoff[level.parents] * probabilities[-1][level.suffixes]
        )
        backoffs.append(backoff)
        keys.append((first_parent + level.parents) * len(tokens) + level.tokens)
        first_parent += len(totals)
    log_probabilities = np.log(np.concatenate(probabilities)).astype(np.float32)
    log_backoffs = np.log(np.concatenate([*backoffs, np.ones(len(keys[-1]))])).astype(np.float32)
    log_probabilities[ROOT] = log_backoffs[ROOT] = 0
    log_probabilities[1 + _START] = NEVER
    return NgramModel(tokens, np.concatenate(keys), log_probabilities, log_backoffs)


def _numbered(sentences: Iterable[Sequence[str]], vocabulary: Iterable[str]) -> tuple[tuple[str, ...], np.ndarray]:
    numbers = {token: number for number, token in enumerate(dict.fromkeys([*RESERVED, *vocabulary]))}
    stream = array("i")
    for sentence in filter(None, sentences):
        stream.extend([_START, *[numbers.setdefault(token, len(numbers)) for token in sentence], _END])
    if not stream:
        raise HmmrecError("there is no text to estimate a language model from")
    return tuple(numbers), np.frombuffer(stream, np.int32)


def _count(stream: np.ndarray, size: int, order: int) -> list[_Level]:
    zeros = np.zeros(size, np.int64)
    levels = [_Level(zeros, np.arange(size), zeros, np.bincount(stream, minlength=size))]
    ending = stream.copy()  # the n-gram of the current length that ends at each position, or -1
    while len(levels) < order:
        places = np.flatnonzero((ending[:-1] >= 0) & (stream[:-1] != _END)) + 1
        if not len(places):
            break
        keys = ending[places - 1].astype(np.int64) * size + stream[places]
        keys, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
        suffixes = np.empty(len(keys), np.int64)
        suffixes[numbers] = ending[places]
        levels.append(_Level(keys // size, keys % size, suffixes, counts))
        ending[:] = -1
        ending[places] = numbers
    return levels


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2 and more. Small or character corpora lack the rare n-grams that the estimate needs."""
    times = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if times[:3].min() == 0:
        return _FALLBACK_DISCOUNTS
    count = np.arange(1, 4)
    discounts = count - (count + 1) * times[0] / (times[0] + 2 * times[1]) * times[1:] / times[:3]
    return np.append(0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS
