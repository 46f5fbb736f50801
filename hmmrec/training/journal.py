"""The passes of one stage, numbered, so that a stage that runs again can pass over what it has done.

A stage takes the same steps each time. What a step writes has that step's name and never changes, so neither a task
that runs twice nor one that outlives its run can do harm.
"""

import time
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from hmmrec.files import replacing

Arrays = dict[str, np.ndarray]
_WORTH_KEEPING = 3.0  # seconds


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder, self._steps = folder, 0
        self.alignment: Path | None = None  # the step that holds the latest one

    def step(self) -> Path:
        """The folder of the next step."""
        self._steps += 1
        (folder := self.folder / f"step-{self._steps}").mkdir(parents=True, exist_ok=True)
        return folder

    def remembered(self, compute: Callable[[], Arrays], shape: Sequence[np.ndarray]) -> Arrays:
        """A result serves only the same `shape`: other rounding may have tipped a choice before this step."""
        path, start = self.step() / f"result-{zlib.crc32(np.concatenate(shape, axis=None).data)}.npz", time.monotonic()
        with suppress(OSError, zipfile.BadZipFile), path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            return dict(stored)
        arrays = compute()
        if time.monotonic() - start >= _WORTH_KEEPING:
            with replacing(path) as scratch:
                np.savez(scratch, allow_pickle=False, **arrays)
        return arrays
