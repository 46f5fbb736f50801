"""Counting a long text in bounded memory: each chunk by itself, and then their tries merged, one length at a time.

For each length, every chunk's keys are renumbered by where their parents went in the merged level below. They are then
cut into ranges of parents, and each range is merged across the chunks. Tasks pass all of it through files.
"""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmrec.array_file import read_array, write_array
from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import kernel
from hmmrec.lm.counting import NO_NGRAMS, Level, count_chunk
from hmmrec.lm.workshop import Workshop

_SAMPLES_A_PART = 64


class Parts(NamedTuple):
    """The n-grams of one length, in order. All children of a parent are in one part."""

    parts: Sequence[Level | Path]
    first: np.ndarray  # where each starts, and the last ends

    def levels(self) -> Iterator[tuple[Level, slice]]:
        for part, start, end in zip(self.parts, self.first.tolist(), self.first[1:].tolist()):
            yield _read(part) if isinstance(part, Path) else part, slice(start, end)


def count_ngrams(blocks: Iterable[np.ndarray], size: int, order: int, shop: Workshop, folder: Path) -> list[Parts]:
    """Of blocks of whole sentences over `size` tokens. Lengths that no sentence reaches are left out."""
    chunks = iter(partial(_taken, iter(blocks), shop.chunk), [])
    first, second = next(chunks, None), next(chunks, None)
    if second is None:
        levels = count_chunk(np.concatenate(first), size, order) if first else ()
        return [Parts([level], np.array([0, len(level.keys)])) for level in levels]
    assert first is not None
    stored, unigrams = [], np.zeros(size, np.uint32)
    for number, chunk in enumerate(chain([first, second], chunks)):
        stored.append(folder / f"chunk-{number}")
        stored[-1].mkdir()
        write_array(stored[-1] / "tokens.npy", np.concatenate(chunk))
    for tokens, counts in shop.executor.map(partial(_count, size, order), stored, "counting n-grams"):
        unigrams[tokens] += counts
    found = [Parts([Level(np.arange(size), np.zeros(size, np.int32), unigrams)], np.array([0, size]))]
    for length in range(2, order + 1):
        if (parts := _merged(stored, size, length, found[-1], shop)) is None:
            break
        found.append(parts)
    for chunk_folder in stored:
        shutil.rmtree(chunk_folder)
    return found


def _taken(blocks: Iterator[np.ndarray], wanted: int) -> list[np.ndarray]:
    taken = []
    while wanted > 0 and (block := next(blocks, None)) is not None:
        taken += [block] * bool(len(block))
        wanted -= len(block)
    return taken


def _count(size: int, order: int, chunk: Path) -> tuple[np.ndarray, np.ndarray]:
    """Stores the longer n-grams, and returns the tokens that occur with their counts."""
    levels = count_chunk(read_array(chunk / "tokens.npy"), size, order)
    counts = next(levels).counts
    for length in range(2, order + 1):
        _write(chunk / f"own-{length}", next(levels, NO_NGRAMS))
    return np.flatnonzero(counts), counts[counts > 0]


def _merged(chunks: list[Path], size: int, length: int, below: Parts, shop: Workshop) -> Parts | None:
    step, label = max(shop.chunk // _SAMPLES_A_PART, 1), f"merging {length}-grams"
    work = partial(_renumber, size, length, below if length > 2 else None, step)
    samples = np.sort(np.concatenate(list(shop.executor.map(work, list(enumerate(chunks))))))
    if not len(samples):
        return None
    edges = np.unique(np.r_[0, samples[::_SAMPLES_A_PART] // size, below.first[-1]]) * size
    cuts = np.array(list(shop.executor.map(partial(_cuts, length, edges), chunks)))
    parts = [chunks[0].with_name(f"part-{length}-{number}") for number in range(len(edges) - 1)]
    tasks = [(part, cuts[:, number : number + 2]) for number, part in enumerate(parts)]
    sizes = list(shop.executor.map(partial(_merge, chunks, length), tasks, label))
    for chunk in chunks:
        shutil.rmtree(chunk / f"own-{length}")
        shutil.rmtree(chunk / f"moved-{length}")
    return Parts(parts, offsets(sizes))


def _renumber(size: int, length: int, below: Parts | None, step: int, task: tuple[int, Path]) -> np.ndarray:
    """Returns a sample of the new keys. Unigrams have the same numbers everywhere."""
    number, chunk = task
    keys, suffixes = (read_array(chunk / f"own-{length}" / f"{name}.npy") for name in ("keys", "suffixes"))
    if below is not None:
        places = []
        for part, first in zip(below.parts, below.first.tolist()):
            assert isinstance(part, Path)
            start, end = read_array(part / "chunks.npy")[number : number + 2]
            places.append(first + read_array(part / "places.npy", mapped=True)[start:end])
        _move(keys, suffixes, np.concatenate(places), size)
    _write(chunk / f"moved-{length}", Level(keys, suffixes, NO_NGRAMS.counts))
    return keys[::step].copy()


def _cuts(length: int, edges: np.ndarray, chunk: Path) -> np.ndarray:
    return np.searchsorted(read_array(chunk / f"moved-{length}" / "keys.npy", mapped=True), edges)


def _merge(chunks: list[Path], length: int, task: tuple[Path, np.ndarray]) -> int:
    """Stores a part, and where in it each chunk's n-grams went."""
    part, cuts = task

    def column(kind: str, name: str) -> np.ndarray:
        files = (read_array(chunk / f"{kind}-{length}" / f"{name}.npy", mapped=True) for chunk in chunks)
        return np.concatenate([file[start:end].copy() for file, (start, end) in zip(files, cuts.tolist())])

    rows = Level(column("moved", "keys"), column("moved", "suffixes"), column("own", "counts"))
    merged, places = Level(*map(np.empty_like, rows)), np.empty(len(rows.keys), np.int32)
    found = _collapse(rows, np.argsort(rows.keys, kind="stable"), merged, places)
    _write(part, Level(*(row[:found] for row in merged)))
    write_array(part / "places.npy", places)
    write_array(part / "chunks.npy", offsets(cuts[:, 1] - cuts[:, 0]))
    return found


def _write(folder: Path, level: Level) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in level._asdict().items():
        write_array(folder / f"{name}.npy", array)


def _read(folder: Path) -> Level:
    return Level(*(read_array(folder / f"{name}.npy", mapped=True) for name in Level._fields))


@kernel
def _move(keys: np.ndarray, suffixes: np.ndarray, moved: np.ndarray, size: int) -> None:
    for i in range(len(keys)):
        parent = keys[i] // size
        keys[i] += (moved[parent] - parent) * size
        suffixes[i] = moved[suffixes[i]]


@kernel
def _collapse(rows: Level, order: np.ndarray, merged: Level, places: np.ndarray) -> int:
    found, last = 0, -1
    for row in order:
        if rows.keys[row] != last:
            last = rows.keys[row]
            merged.keys[found], merged.suffixes[found], merged.counts[found] = last, rows.suffixes[row], 0
            found += 1
        merged.counts[found - 1] += rows.counts[row]
        places[row] = found - 1
    return found
