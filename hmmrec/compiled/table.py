"""A hash table from non-negative 64-bit keys to 32-bit values, for kernels."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, int64

EMPTY = -1


class Table(NamedTuple):
    keys: np.ndarray
    values: np.ndarray


def new_table(entries: int) -> Table:
    """A table that is at most half full with that many entries."""
    size = 1 << (2 * entries - 1).bit_length()
    return Table(np.full(size, EMPTY, np.int64), np.zeros(size, np.int32))


@inline
def scatter(key: int) -> int:
    """Fibonacci hashing: 31 well-mixed bits."""
    return int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(33))


@inline
def find_slot(table: Table, key: int) -> int:
    """The slot that holds the key, or else the empty one where it belongs."""
    mask = len(table.keys) - 1
    slot = scatter(key) & mask
    while table.keys[slot] != key and table.keys[slot] != EMPTY:
        slot = (slot + 1) & mask
    return slot
