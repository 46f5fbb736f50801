"""Features on disk. A shard is mapped only while it is worked on, so memory does not grow with the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hmmrec.compiled.buffers import offsets


@dataclass(frozen=True)
class Shard:
    """Some lines' frames, end to end, and any other named arrays about them: a folder of `.npy` files."""

    folder: Path

    @classmethod
    def create(cls, folder: Path, lines: Sequence[np.ndarray], notes: Mapping[str, np.ndarray]) -> "Shard":
        folder.mkdir(parents=True, exist_ok=True)
        shard = cls(folder)
        arrays = {"frames": np.concatenate(lines), "bounds": offsets([len(frames) for frames in lines]), **notes}
        for name, array in arrays.items():
            shard.write(name, array)
        return shard

    def frames(self) -> np.ndarray:
        # Copy-on-write keeps the array writable, and so of the one type that kernels are compiled for.
        return np.asarray(np.load(self.folder / "frames.npy", mmap_mode="c"))

    def read(self, name: str) -> np.ndarray:
        return np.load(self.folder / f"{name}.npy")

    def write(self, name: str, array: np.ndarray) -> None:
        np.save(self.folder / f"{name}.npy", array)
