"""Reading text files and writing files whole."""

import gzip
import os
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from hmmrec.errors import HmmrecError

PathLike = str | os.PathLike[str]


def read_lines(path: PathLike | None) -> Iterator[str]:
    """The lines of a UTF-8 file without their ends. `*.gz` is unzipped, and None or `-` is standard input."""
    path = None if str(path) == "-" else path
    name = path or "standard input"
    opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
    try:
        with opener(path or os.dup(0), "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(file, 1):
                if not _is_text(line):
                    raise HmmrecError(f"{name}:{number}: not UTF-8 text; save the file as UTF-8")
                yield line.rstrip("\n")
    except (OSError, EOFError, zlib.error) as error:
        raise HmmrecError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _is_text(line: str) -> bool:
    try:
        return b"\0" not in line.encode()
    except UnicodeEncodeError:
        return False


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` in one step, if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def stamp(path: Path) -> tuple[str, int, int] | None:
    """Changes when the file does."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return os.path.abspath(path), status.st_size, status.st_mtime_ns
    return None


def check_output(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise HmmrecError(f"{path} is a folder; name a file")
    if path.is_file() and not overwrite:
        raise HmmrecError(f"{path} exists; choose another name or pass --overwrite")
    if not path.parent.is_dir():
        raise HmmrecError(f"{path}: the folder {path.parent} does not exist")


@contextmanager
def text_output(path: Path | None, overwrite: bool = False) -> Iterator[IO[str]]:
    """Standard output, or a UTF-8 file (zipped if `*.gz`) that appears only once it is complete."""
    if path is None or str(path) in ("-", "/dev/stdout"):
        yield sys.stdout
        return
    check_output(path, overwrite)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    if path.exists() and not path.is_file():  # a device or a pipe must be written to, not replaced
        with opener(path, "wt", encoding="utf-8", newline="\n") as file:
            yield file
        return
    with replacing(path.resolve()) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as file:
        yield file
