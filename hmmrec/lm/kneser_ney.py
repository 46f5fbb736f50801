"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998).

    p(w | h) = (c(h w) - D(c(h w))) / c(h .) + backoff(h) * p(w | h less its first token)

Below the highest order, c counts the distinct tokens seen before an n-gram, unless it starts the sentence.
"""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import kernel
from hmmrec.errors import HmmrecError
from hmmrec.lexicon.tokeniser import AS_WRITTEN, Tokeniser
from hmmrec.lm.chunks import Parts, count_ngrams
from hmmrec.lm.counting import Level
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel, of_nodes
from hmmrec.lm.stream import START_NUMBER, Text
from hmmrec.lm.workshop import Workshop, release

_FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])
_MOST_NGRAMS = 2**31 - 2
_COMMON = 1000  # an n-gram that is seen so often always stays


def estimate(sentences: Iterable[Sequence[str]], order: int, vocabulary: Iterable[str] = ()) -> NgramModel:
    """From sentences of tokens. Tokens of `vocabulary` that no sentence has get the probability of `<unk>`."""
    text = Text(map("\0".join, sentences), separator="\0")  # a token may have a space in it
    return estimate_from_text(text, replace(AS_WRITTEN, vocabulary=list(vocabulary)), order)


def estimate_from_text(
    text: Text, tokeniser: Tokeniser, order: int, shop: Workshop | None = None, most: int | None = None
) -> NgramModel:
    """Of more than `most` n-grams, the rarest are left out once they have had their say in the probabilities."""
    if order < 1:
        raise HmmrecError(f"the order must be 1 or more, not {order}")
    (tokens, blocks), shop = text.tokenised(tokeniser), shop or Workshop()
    with tempfile.TemporaryDirectory(prefix="hmmrec-", dir=shop.folder) as folder:
        if not (levels := count_ngrams(blocks, len(tokens), order, shop, Path(folder))):
            raise HmmrecError("there is no text to estimate a language model from")
        model = _smooth(tokens, levels, shop)
        return _commonest(model, levels, most) if most and len(model.keys) > most else model


def _smooth(tokens: tuple[str, ...], levels: list[Parts], shop: Workshop) -> NgramModel:
    size, bounds = len(tokens), offsets([1, *(level.first[-1] for level in levels)]).tolist()
    if bounds[-1] > _MOST_NGRAMS:
        raise HmmrecError(f"the text has {bounds[-1]} n-grams, and the limit is {_MOST_NGRAMS}; choose a lower order")
    arrays = keys, suffixes, probabilities, backoffs = [
        shop.zeros(bounds[-1], kind) for kind in ("i8", "i4", "f4", "f4")
    ]
    keys[ROOT], probabilities[ROOT] = -1, 1 / (size - 1)
    for number, (below, start) in enumerate(pairwise(bounds[:-1])):
        counts, discounts = _adjusted(levels[number], levels[number + 1 :], shop)
        for level, own in levels[number].levels():
            level, lower, own = (
                level._replace(counts=counts[own]),
                slice(below, start),
                slice(start + own.start, start + own.stop),
            )
            _discount(level, size, discounts, probabilities[lower], backoffs[lower], probabilities[own])
            np.add(level.keys, below * size, out=keys[own])
            np.add(level.suffixes, below, out=suffixes[own])
            release(keys, suffixes, backoffs, counts)
        release(probabilities)
    for start in range(0, bounds[-1], shop.chunk):
        np.log(part := probabilities[start : start + shop.chunk], out=part)
        release(*arrays)
    probabilities[ROOT] = backoffs[ROOT] = 0
    probabilities[1 + START_NUMBER] = NEVER
    return NgramModel(tokens, keys, probabilities, backoffs).knowing(suffixes)


def _adjusted(level: Parts, longer: list[Parts], shop: Workshop) -> tuple[np.ndarray, np.ndarray]:
    """The counts that are discounted, and the discounts. An n-gram that is nobody's suffix keeps its count."""
    counts, times = shop.zeros(level.first[-1], np.uint32), np.zeros(6, np.int64)
    for part, _ in longer[0].levels() if longer else ():
        _count_predecessors(part.suffixes, counts)
    for part, own in level.levels():
        _keep_counts(part, counts[own], times)
        release(counts)
    return counts, _discounts(times[1:5])


def _commonest(model: NgramModel, levels: list[Parts], most: int) -> NgramModel:
    """An n-gram is never commoner than its prefix or its suffix, so those stay too."""
    parts = (part for level in levels[1:] for part, _ in level.levels())
    times = sum(np.bincount(np.minimum(part.counts, _COMMON), minlength=_COMMON + 1) for part in parts)
    least = min(int((np.cumsum(np.flip(times)) > most - len(model.tokens)).sum()), _COMMON)
    nodes, keys, scores = [np.arange(1 + len(model.tokens))], [], []
    for level, first in zip(levels[1:], model.first_of_order[2:]):
        nodes += [first + own.start + np.flatnonzero(part.counts >= least) for part, own in level.levels()]
    for some in nodes:
        keys.append(model.keys[some])
        scores.append(model.log_probabilities[some])
        release(model.keys, model.log_probabilities)
    return of_nodes(model.tokens, *map(np.concatenate, (nodes, keys, scores)))


def _discounts(times: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2 and more. Small or character corpora lack the rare n-grams that the estimate needs."""
    if times[:3].min() == 0:
        return _FALLBACK_DISCOUNTS
    count = np.arange(1, 4)
    discounts = count - (count + 1) * times[0] / (times[0] + 2 * times[1]) * times[1:] / times[:3]
    return np.append(0, discounts) if (discounts > 0).all() else _FALLBACK_DISCOUNTS


@kernel
def _count_predecessors(suffixes: np.ndarray, counts: np.ndarray) -> None:
    for suffix in suffixes:
        counts[suffix] += 1


@kernel
def _keep_counts(level: Level, counts: np.ndarray, times: np.ndarray) -> None:
    """`times` gets how often each small count occurs. The unigram `<s>` is never predicted."""
    for i in range(len(counts)):
        if counts[i] == 0 and level.keys[i] != START_NUMBER:
            counts[i] = level.counts[i]
        times[min(counts[i], len(times) - 1)] += 1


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
        backoffs[parent] = np.log(np.float32(taken / total))
        for i in range(start, end):
            count = level.counts[i]
            probabilities[i] = (count - discounts[min(count, 3)] + taken * probabilities[i]) / total
