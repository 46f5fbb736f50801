"""A file on disk or in a zip. A zip is read in place, so no name in it can lead anywhere else."""

import functools
import lzma
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from hmmrec.errors import HmmrecError
from hmmrec.files import stamp

_MOST_MEMBERS = 1_000_000
_MOST_EXPANSION, _FREE_BYTES = 200, 1 << 30  # a zip may hold so many times its size, and so much in any case


@dataclass(frozen=True, slots=True)
class Member:
    path: Path
    inside: str = ""  # its name in the zip at `path`, if it is in one

    def __str__(self) -> str:
        return f"{self.path}/{self.inside}" if self.inside else str(self.path)

    @property
    def place(self) -> PurePosixPath:
        """For finding its neighbours."""
        return PurePosixPath(self.inside.replace("\\", "/") or Path(os.path.abspath(self.path)).as_posix())

    def read(self, most: int) -> bytes:
        try:
            size = _opened(self.path).getinfo(self.inside).file_size if self.inside else self.path.stat().st_size
            if size > most:
                raise HmmrecError(f"{self} has {size >> 20} MB; the limit is {most >> 20} MB")
            with _opened(self.path).open(self.inside) if self.inside else self.path.open("rb") as file:
                return file.read(size)
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise HmmrecError(f"cannot read {self}: {getattr(error, 'strerror', None) or error}") from error


def members_of(path: Path) -> list[Member]:
    """The files of a zip, less hidden ones."""
    try:
        entries = _opened(path).infolist()
    except (OSError, RuntimeError, ValueError, zipfile.BadZipFile) as error:
        raise HmmrecError(f"{path}: cannot be read as a zip: {getattr(error, 'strerror', None) or error}") from error
    size = sum(entry.file_size for entry in entries)
    if len(entries) > _MOST_MEMBERS or size > max(_MOST_EXPANSION * path.stat().st_size, _FREE_BYTES):
        limits = f"{_MOST_MEMBERS} files, and {_MOST_EXPANSION} times its own size"
        raise HmmrecError(f"{path} holds {len(entries)} files of {size >> 20} MB; the limits are {limits}")
    members = (
        Member(path, name) for name in sorted({entry.filename for entry in entries if entry.filename[-1:] not in "/"})
    )
    return [own for own in members if not own.place.name.startswith(".") and "__MACOSX" not in own.place.parts]


def _opened(path: Path) -> zipfile.ZipFile:
    return _cached(path, stamp(path))


@functools.lru_cache(4)
def _cached(path: Path, _: object) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)
