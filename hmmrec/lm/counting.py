"""Counting the n-grams of one chunk of text, as a trie."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lm.stream import START_NUMBER


class Level(NamedTuple):
    """The n-grams of one length, by sorted `parent * size + token`. Parents and suffixes index the level below."""

    keys: np.ndarray
    suffixes: np.ndarray
    counts: np.ndarray


class _Windows(NamedTuple):
    """A window at each place of a chunk, in sorted order: where it starts, and its n-gram or -1."""

    starts: np.ndarray
    ngrams: np.ndarray


NO_NGRAMS = Level(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.uint32))


def count_chunk(tokens: np.ndarray, size: int, order: int) -> Iterator[Level]:
    """A radix sort of all windows, whose every pass gives the n-grams of one more token."""
    counts = np.bincount(tokens, minlength=size)
    yield Level(np.arange(size), np.zeros(size, np.int32), counts.astype(np.uint32))
    buckets, places = np.cumsum(counts) - counts, len(tokens)
    windows = _Windows(np.empty(places, np.int32), np.empty(places, np.int32))
    longer = _Windows(np.arange(1, places + 1, dtype=np.int32), tokens)
    _prepend(tokens, longer, buckets.copy(), windows)
    longer = longer._replace(ngrams=np.empty(places, np.int32))
    for length in range(2, order + 1):
        _prepend(tokens, windows, buckets.copy(), longer)
        level = Level(*(np.empty(places, row.dtype) for row in NO_NGRAMS))
        if not (found := _name_ngrams(tokens, size, length, windows.ngrams, longer, level)):
            return
        yield Level(*(row[:found] for row in level))
        windows, longer = longer, windows


@kernel
def _prepend(tokens: np.ndarray, windows: _Windows, buckets: np.ndarray, longer: _Windows) -> None:
    """Starts each window one token earlier, keeping them sorted. Its old n-gram is then its suffix."""
    for i in range(len(tokens)):
        start = windows.starts[i] - 1  # the chunk is a ring
        slot = buckets[tokens[start]]
        buckets[tokens[start]] = slot + 1
        longer.starts[slot], longer.ngrams[slot] = start, windows.ngrams[i]


@kernel
def _name_ngrams(tokens: np.ndarray, size: int, length: int, parents: np.ndarray, new: _Windows, level: Level) -> int:
    """A longer sort only refines a shorter one, so the n-gram that was in a window's slot before is its parent."""
    found, ngram, parent, suffix = 0, -1, -1, -1
    for i in range(len(tokens)):
        if parents[i] != parent or new.ngrams[i] != suffix:
            parent, suffix, ngram = parents[i], new.ngrams[i], -1
            token = tokens[new.starts[i] + length - 1 - len(tokens)] if parent >= 0 else START_NUMBER
            if token != START_NUMBER:  # or else the window runs into the next sentence
                ngram, found = found, found + 1
                level.keys[ngram], level.suffixes[ngram], level.counts[ngram] = parent * size + token, suffix, 0
        if ngram >= 0:
            level.counts[ngram] += 1
        new.ngrams[i] = ngram
    return found
