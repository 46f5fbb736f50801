"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998).

    p(w | h) = (c(h w) - D(c(h w))) / c(h .) + backoff(h) * p(w | h less its first token)

Below the highest order, c counts the distinct tokens seen before an n-gram, unless it starts the sentence.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import kernel
from hmmrec.errors import HmmrecError
from hmmrec.lexicon.tokeniser import AS_WRITTEN, Tokeniser
from hmmrec.lm.counting import Level, count_ngrams
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel
from hmmrec.lm.stream import START_NUMBER, Text

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


def estimate(sentences: Iterable[Sequence[str]], order: int, vocabulary: Iterable[str] = ()) -> NgramModel:
    """From sentences of tokens. Tokens of `vocabulary` that no sentence has get the probability of `<unk>`."""
    text = Text(map("\0".join, sentences), separator="\0")  # a token may have a space in it
    return estimate_from_text(text, replace(AS_WRITTEN, vocabulary=list(vocabulary)), order)


def estimate_from_text(text: Text, tokeniser: Tokeniser, order: int) -> NgramModel:
    if order < 1:
        raise HmmrecError(f"the order must be 1 or more, not {order}")
    tokens, blocks = text.tokenised(tokeniser)
    levels = count_ngrams(blocks, len(tokens), order)
    if not levels:
        raise HmmrecError("there is no text to estimate a language model from")
    return _smooth(tokens, levels)


def _smooth(tokens: tuple[str, ...], levels: list[Level]) -> NgramModel:
    """Empties `levels` as the model fills."""
    size, bounds = len(tokens), offsets([1, *(len(level.keys) for level in levels)]).tolist()
    keys, suffixes = np.empty(bounds[-1], np.int64), np.zeros(bounds[-1], np.int32)
    probabilities, backoffs = np.empty(bounds[-1], np.float32), np.ones(bounds[-1], np.float32)
    keys[ROOT], probabilities[ROOT] = -1, 1 / (size - 1)
    levels[0].counts[START_NUMBER] = 0
    for below, start, end in zip(bounds, bounds[1:], bounds[2:]):
        level = levels.pop(0)
        if levels:
            _count_predecessors(levels[0].suffixes, level.counts)
        lower, own = slice(below, start), slice(start, end)
        _discount(level, size, _discounts(level.counts), probabilities[lower], backoffs[lower], probabilities[own])
        np.add(level.keys, below * size, out=keys[own])
        np.add(level.suffixes, below, out=suffixes[own])
    logs, log_backoffs = np.log(probabilities, out=probabilities), np.log(backoffs, out=backoffs)
    logs[ROOT] = log_backoffs[ROOT] = 0
    logs[1 + START_NUMBER] = NEVER
    return NgramModel(tokens, keys, logs, log_backoffs).knowing(suffixes)


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2 and more. Small or character corpora lack the rare n-grams that the estimate needs."""
    times = np.array([np.count_nonzero(counts == count) for count in range(1, 5)])
    if times[:3].min() == 0:
        return _FALLBACK_DISCOUNTS
    count = np.arange(1, 4)
    discounts = count - (count + 1) * times[0] / (times[0] + 2 * times[1]) * times[1:] / times[:3]
    return np.append(0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS


@kernel
def _count_predecessors(suffixes: np.ndarray, counts: np.ndarray) -> None:
    """An n-gram that is nobody's suffix starts the sentence, and keeps its count."""
    for suffix in suffixes:
        counts[suffix] = 0
    for suffix in suffixes:
        counts[suffix] += 1


@kernel
def _discount(
    level: Level, size: int, discounts: np.ndarray, lower: np.ndarray, backoffs: np.ndarray, probabilities: np.ndarray
) -> None:
    for i in range(len(probabilities)):  # in a loop of its own, so that these cache misses overlap
        probabilities[i] = lower[level.suffixes[i]]
    end = 0
    while end < len(level.keys):
        start, parent, total, taken = end, level.keys[end] // size, 0.0, 0.0
        while end < len(level.keys) and level.keys[end] < (parent + 1) * size:
            total += level.counts[end]
            taken += discounts[min(level.counts[end], 3)]
            end += 1
        backoffs[parent] = taken / total
        for i in range(start, end):
            count = level.counts[i]
            probabilities[i] = (count - discounts[min(count, 3)] + taken * probabilities[i]) / total
