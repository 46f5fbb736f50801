"""Files of plain arrays, which appear whole and can be memory-mapped."""

import json
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import replacing

_ALIGNMENT = 64


def write_array(path: Path, array: np.ndarray) -> None:
    """As `.npy`. NumPy's own writer does not say why a write failed, which matters on a full disk."""
    array = np.ascontiguousarray(array)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.ravel().data)


def read_array(path: Path, mapped: bool = False) -> np.ndarray:
    try:
        # Copy-on-write keeps the array writable, and so of the one type that kernels are compiled for.
        return np.asarray(np.load(path, mmap_mode="c" if mapped else None))
    except (ValueError, EOFError) as error:
        raise HmmrecError(f"the work file {path} is damaged; remove the work folder and start again") from error


class ArrayFile(NamedTuple):
    """A kind of file: a line that names it, a line of JSON, then flat arrays that start on multiples of 64 bytes.

    The reader supplies the types, so a file cannot ask for objects. Reading raises OSError, ValueError, TypeError or
    LookupError if the file is not a sound one.
    """

    title: bytes
    types: Sequence[np.dtype]

    def is_at(self, path: Path) -> bool:
        with suppress(OSError), path.open("rb") as file:
            return file.read(len(self.title)) == self.title
        return False

    def write(self, path: Path, header: Mapping[str, Any], arrays: Sequence[np.ndarray]) -> None:
        blocks = [
            np.ascontiguousarray(array, kind).view(np.uint8) for array, kind in zip(arrays, self.types, strict=True)
        ]
        sizes = [(len(block), zlib.crc32(block.data)) for block in blocks]
        with replacing(path) as scratch, scratch.open("wb") as file:
            file.write(self.title + json.dumps({**header, "arrays": sizes}).encode() + b"\n")
            for block in blocks:
                file.write(bytes(-file.tell() % _ALIGNMENT))
                file.write(block.data)

    def read(self, path: Path, verify: bool) -> tuple[dict[str, Any], list[np.ndarray]]:
        """`verify` compares checksums, which reads the whole file."""
        with path.open("rb") as file:
            if file.read(len(self.title)) != self.title:
                raise ValueError("it is another kind of file")
            header, end, arrays = json.loads(file.readline()), file.tell(), []
            # Copy-on-write, though nothing writes: kernels would be compiled again for read-only arrays.
            content = np.asarray(np.memmap(file, np.uint8, "c"))
        for (size, checksum), kind in zip(header["arrays"], self.types, strict=True):
            start = end + -end % _ALIGNMENT
            block, end = content[start : start + size], start + size
            if len(block) != size or (verify and zlib.crc32(block.data) != checksum):
                raise ValueError("it is cut short or damaged")
            arrays.append(block.view(kind))
        return header, arrays
