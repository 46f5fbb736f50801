"""Features on disk. A shard is mapped only while it is worked on, so memory does not grow with the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hmmrec.array_file import read_array, write_array
from hmmrec.compiled.buffers import offsets


@dataclass(frozen=True)
class Shard:
    """Some lines' frames, end to end, and any other named arrays about them: a folder of `.npy` files."""

    folder: Path

    @classmethod
    def create(cls, folder: Path, lines: Sequence[np.ndarray], notes: Mapping[str, np.ndarray]) -> Shard:
        folder.mkdir(exist_ok=True)
        shard = cls(folder)
        arrays = {"frames": np.concatenate(lines), "bounds": offsets([len(frames) for frames in lines]), **notes}
        for name, array in arrays.items():
            shard.write(name, array)
        return shard

    def frames(self) -> np.ndarray:
        return read_array(self.folder / "frames.npy", mapped=True)

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.npy").exists()

    def read(self, name: str) -> np.ndarray:
        return read_array(self.folder / f"{name}.npy")

    def write(self, name: str, array: np.ndarray) -> None:
        write_array(self.folder / f"{name}.npy", array)
