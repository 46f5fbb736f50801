"""Merging sorted rows of keys: how tries are joined, one n-gram length at a time."""

from collections.abc import Iterable

import numpy as np

from hmmrec.compiled.jit import kernel

_PAST_ALL = np.iinfo(np.int64).max


def union(rows: Iterable[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The distinct keys of sorted rows, and where among them each key of each row is."""
    keys = np.empty(0, np.int64)
    places: list[np.ndarray] = []
    for row in rows:
        merged = np.empty(len(keys) + len(row), np.int64)
        moved, placed = np.empty(len(keys), np.int32), np.empty(len(row), np.int32)
        keys = merged[: _merge(keys, row, merged, moved, placed)]
        if len(keys) > len(moved):
            places = [moved[earlier] for earlier in places]
        places.append(placed)
    return keys, places


@kernel
def _merge(left: np.ndarray, right: np.ndarray, keys: np.ndarray, of_left: np.ndarray, of_right: np.ndarray) -> int:
    i = j = count = 0
    last = -1
    while i < len(left) or j < len(right):
        ours, theirs = left[i] if i < len(left) else _PAST_ALL, right[j] if j < len(right) else _PAST_ALL
        key = min(ours, theirs)
        count += key != last
        keys[count - 1] = last = key
        # Both are written, and the one that is early is written again: a branch here could not be predicted.
        if i < len(left):
            of_left[i] = count - 1
        if j < len(right):
            of_right[j] = count - 1
        i += ours == key
        j += theirs == key
    return count
