"""Reading text files and writing files whole."""

import codecs
import gzip
import os
import sys
import tomllib
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

import regex

from hmmrec.errors import HmmrecError

PathLike = str | os.PathLike[str]
_BLOCK_BYTES = 1 << 18
_UNSAFE_IN_A_NAME = regex.compile(r"[^\w.-]|^\.")
_ZIP_LEVEL = 3  # the default, 9, takes several times as long for little gain


def read_lines(path: PathLike | None) -> Iterator[str]:
    """The lines of a UTF-8 file without their ends. `*.gz` is unzipped, and None or `-` is standard input."""
    with _opened(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            yield check_text(line, path, number).rstrip("\n")


def read_blocks(path: PathLike | None) -> Iterator[bytes]:
    """The same file as bytes, unchecked, in blocks of whole lines that each end with a newline."""
    with _opened(path, "rb") as file:
        block = file.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
        while block:
            block += file.readline()
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield block if block.endswith(b"\n") else block + b"\n"
            block = file.read(_BLOCK_BYTES)


def read_toml(path: PathLike) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except tomllib.TOMLDecodeError as error:
        raise HmmrecError(f"{path}: {error}") from error


def is_text(line: str) -> bool:
    """Of a line that was decoded with `surrogateescape`."""
    try:
        return b"\0" not in line.encode()
    except UnicodeEncodeError:
        return False


def check_text(line: str, path: PathLike | None, number: int) -> str:
    if not is_text(line):
        raise HmmrecError(
            f"{_name(path)}:{number}: not UTF-8 text; save the file as UTF-8, or unzip it if it is not named .gz"
        )
    return line


@contextmanager
def _opened(path: PathLike | None, mode: str, **options: str) -> Iterator[IO[Any]]:
    opener: Any = gzip.open if str(path).lower().endswith(".gz") else open
    try:
        with opener(os.dup(0) if _is_standard_input(path) else path, mode, **options) as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise HmmrecError(f"{_name(path)}: cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _is_standard_input(path: PathLike | None) -> bool:
    return not path or str(path) == "-"


def _name(path: PathLike | None) -> str:
    return "standard input" if _is_standard_input(path) else str(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` in one step, if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def safe_name(name: str) -> str:
    """For one file. Odd characters are written as in a URL."""
    return _UNSAFE_IN_A_NAME.sub(lambda odd: "".join(f"%{byte:02X}" for byte in odd[0].encode(errors="replace")), name)


def safe_path(name: str) -> Path:
    """Below any folder, with a part for each part of the name. Those that no file can have are written as in a URL."""
    return Path(*(safe_name(part) if regex.search(r"^\.|[\\:\x00]", part) else part for part in name.split("/")))


def is_piped(path: PathLike) -> bool:
    """Whether it can be read only once."""
    return str(path) in ("-", "/dev/stdin") or Path(path).is_fifo()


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


def check_file_output(path: Path, overwrite: bool) -> None:
    """For what cannot go to a pipe or a device."""
    check_output(path, overwrite)
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise HmmrecError(f"{path}: this must be written to an ordinary file")


@contextmanager
def text_output(path: Path | None, overwrite: bool = False) -> Iterator[IO[str]]:
    """Standard output, or a UTF-8 file (zipped if `*.gz`) that appears only once it is complete."""
    if path is None or str(path) in ("-", "/dev/stdout"):
        yield sys.stdout
        return
    check_output(path, overwrite)
    opener: Any = partial(gzip.open, compresslevel=_ZIP_LEVEL) if path.suffix.lower() == ".gz" else open
    if path.exists() and not path.is_file():  # a device or a pipe must be written to, not replaced
        with opener(path, "wt", encoding="utf-8", newline="\n") as file:
            yield file
        return
    with replacing(path.resolve()) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as file:
        yield file
