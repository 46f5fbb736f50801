"""Words and features as 64-bit keys, and tables of them, so that whole vocabularies are scored at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

WIDTH = 16  # letters of a word that count
ALPHABET = 44  # none, the Arabic letters, and any other
_ODD = np.uint64(0x9E3779B97F4A7C15)


def letter_codes(words: Sequence[str]) -> np.ndarray:
    """A row of `WIDTH` codes for each word, padded with zeros."""
    points = np.array(words, f"U{WIDTH}").view(np.uint32).reshape(-1, WIDTH)
    return np.where(points, np.minimum(points - 0x620, ALPHABET - 1), 0).astype(np.uint8)


def last_letters(codes: np.ndarray, back: int = 1) -> np.ndarray:
    return codes[np.arange(len(codes)), np.maximum(np.count_nonzero(codes, axis=1) - back, 0)]


def word_keys(codes: np.ndarray) -> np.ndarray:
    return mixed(*codes.view("<u8").T)


def mixed(*columns: np.ndarray) -> np.ndarray:
    """One key for each row of some integer columns."""
    keys = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        keys = (keys + column.astype(np.uint64)) * _ODD
        keys ^= keys >> np.uint64(29)
    return keys


class Table(NamedTuple):
    keys: np.ndarray  # sorted
    values: np.ndarray  # a row for each key, and then a row of zeros for any other

    @classmethod
    def empty(cls) -> Table:
        return cls(np.zeros(0, np.uint64), np.zeros(1))

    @classmethod
    def of_sums(cls, keys: np.ndarray, values: np.ndarray) -> Table:
        distinct, places = np.unique(keys, return_inverse=True)
        sums = np.zeros((len(distinct) + 1, *values.shape[1:]), values.dtype)
        np.add.at(sums, places, values)
        return cls(distinct, sums)

    def get(self, keys: np.ndarray) -> np.ndarray:
        if not len(self.keys):
            return self.values[np.zeros(keys.shape, int)]
        order, places = np.argsort(keys), np.empty(len(keys), int)  # searches in order stay in the cache
        places[order] = np.minimum(np.searchsorted(self.keys, keys[order]), len(self.keys) - 1)
        return self.values[np.where(self.keys[places] == keys, places, -1)]
