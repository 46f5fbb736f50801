"""Where a large language model is estimated: on which cores, and in which files."""

import mmap
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from hmmrec.parallel.executor import Executor

_MOST_IN_MEMORY = 30_000_000  # elements
_BLANK_BYTES = 1 << 22


@dataclass(frozen=True)
class Workshop:
    executor: Executor = field(default_factory=lambda: Executor(1))
    folder: Path | None = None  # one that the workers see too; by default the system's temporary one
    chunk: int = 1 << 22  # the tokens, or n-grams, that a task holds

    def zeros(self, length: int, kind: DTypeLike) -> np.ndarray:
        """A long array lies in a file, and takes memory only until it is `released`."""
        if length <= _MOST_IN_MEMORY:
            return np.zeros(length, kind)
        with tempfile.TemporaryFile(dir=self.folder) as file:
            # Written out, since a full disk under a map would end the program without a word.
            for _ in range(0, length * np.dtype(kind).itemsize, _BLANK_BYTES):
                file.write(bytes(_BLANK_BYTES))
            file.flush()
            return np.ndarray(length, kind, mmap.mmap(file.fileno(), 0))


def release(*arrays: np.ndarray) -> None:
    """Leaves the pages of those that lie in files to the system's cache."""
    for array in arrays:
        if isinstance(array.base, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            array.base.madvise(mmap.MADV_DONTNEED)
