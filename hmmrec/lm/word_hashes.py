"""Numbering the words in UTF-8 bytes without making a string of each.

As in KenLM, a word is known by its hash. Among a million words, two share their 63 bits once in 18 million texts.
"""

import numpy as np

from hmmrec.compiled.jit import inline, int64, kernel
from hmmrec.compiled.table import EMPTY, Table, find_slot, new_table

FIRST_DIGEST = np.uint64(0xCBF29CE484222325)


@inline
def digested(digest: np.uint64, byte: int) -> np.uint64:
    """FNV-1a."""
    return (digest ^ np.uint64(byte)) * np.uint64(0x100000001B3)


@inline
def hash_of(digest: np.uint64) -> int:
    return int64(digest) & 0x7FFFFFFFFFFFFFFF


class WordNumbers:
    """Numbers from 0, in the order of first sight."""

    def __init__(self) -> None:
        self._table, self._hashes = new_table(1), bytearray()

    def __len__(self) -> int:
        return len(self._hashes) // 8

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """The number of each, or -1."""
        numbers = np.empty(len(hashes), np.int32)
        _find(self._table, hashes, numbers)
        return numbers

    def add(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The number of each, and the places of the first sights."""
        if 2 * (len(self) + len(hashes)) > len(self._table.keys):
            self._table = new_table(len(self) + len(hashes))
            _add(self._table, np.frombuffer(self._hashes, np.int64), 0, *np.empty((2, len(self)), np.int32))
        numbers, fresh = np.empty((2, len(hashes)), np.int32)
        fresh = fresh[: _add(self._table, hashes, len(self), numbers, fresh)]
        self._hashes += hashes[fresh].data
        return numbers, fresh


@kernel
def _find(table: Table, hashes: np.ndarray, numbers: np.ndarray) -> None:
    for i in range(len(hashes)):
        slot = find_slot(table, hashes[i])
        numbers[i] = -1 if table.keys[slot] == EMPTY else table.values[slot]


@kernel
def _add(table: Table, hashes: np.ndarray, known: int, numbers: np.ndarray, fresh: np.ndarray) -> int:
    added = 0
    for i in range(len(hashes)):
        slot = find_slot(table, hashes[i])
        if table.keys[slot] == EMPTY:
            table.keys[slot], table.values[slot], fresh[added] = hashes[i], known + added, i
            added += 1
        numbers[i] = table.values[slot]
    return added
