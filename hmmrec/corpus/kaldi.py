"""Kaldi's data folders, scp files, archives and CTM. Nothing that they name is ever run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
lazy import kaldi_native_io

from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines

_CTM_ROW = re.compile(r"(\S+)\s+\S+\s+([-+.\de]+)\s+[-+.\de]+\s+(\S+)(\s+\S+)*", re.IGNORECASE)
_NO_WORDS = ("<eps>", "[EMPTY]")


def is_data_folder(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("images.scp", "feats.scp"))


def listing_in(folder: Path) -> Path:
    return folder / ("images.scp" if (folder / "images.scp").is_file() else "feats.scp")


def read_data_folder(listing: Path, transcripts: bool) -> list[Utterance]:
    """The lines of `images.scp`, or of `feats.scp`, whose paths are places in archives."""
    folder = listing.parent
    texts, writers = (
        {key: (value, origin) for key, value, origin in _rows(path)} if wanted and path.is_file() else {}
        for path, wanted in ((folder / "text", transcripts), (folder / "utt2spk", True))
    )
    lines, seen = [], set(texts)
    for key, path, origin in read_scp(listing):
        fault = "" if key in seen else f"{folder / 'text'} has no row for it"
        lines.append(Utterance(key, path, writers.get(key, [""])[0], texts.pop(key, [""])[0], origin, fault))
    unlisted = (
        Utterance(key, Path(), "", text, origin, f"{listing} has no row for it")
        for key, (text, origin) in texts.items()
    )
    return [*lines, *unlisted]


def read_scp(path: Path) -> Iterator[tuple[str, Path, str]]:
    """Kaldi's relative paths start where its recipe runs: at the file's own folder, one above it, or here."""
    roots = [path.parent, *path.absolute().parents[1:], Path()]
    for key, value, origin in _rows(path, unique=False):
        if re.search(r"^\||\|(:\d+|\[.*)?$|^-$", value):
            raise HmmrecError(f"{origin}: is a command, and commands are never run; list its output files instead")
        file = re.sub(r":\d+$", "", value)
        if not _exists(roots[0] / file):
            roots.sort(key=lambda root: not _exists(root / file))
        yield key, roots[0] / value, origin


def read_matrix(place: Path, origin: str) -> np.ndarray:
    """At `FILE:OFFSET`, or a whole file."""
    if not _exists(Path(re.sub(r":\d+$", "", str(place)))):
        raise HmmrecError(f"{origin}: there is no file {place}")
    try:
        matrix = kaldi_native_io.FloatMatrix.read(_as_file(place))
        return np.array(matrix.numpy())  # a copy: the view dies with the matrix
    except (RuntimeError, ValueError, MemoryError) as error:
        raise HmmrecError(f"{origin}: {place} is not a Kaldi matrix") from error


def read_archive(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    try:
        with kaldi_native_io.SequentialFloatMatrixReader(f"ark:{_as_file(path)}") as reader:
            yield from ((_id(key), np.array(matrix)) for key, matrix in reader)
    except (RuntimeError, ValueError, MemoryError) as error:
        raise HmmrecError(f"{path} is not a whole archive of Kaldi matrices") from error


def is_ctm(path: PathLike | None) -> bool:
    return str(path).lower().removesuffix(".gz").endswith(".ctm")


def read_ctm(path: PathLike) -> list[Utterance]:
    words, origins = defaultdict[str, list[tuple[float, str]]](list), dict[str, str]()
    for number, row in enumerate(map(str.strip, read_lines(path)), 1):
        if row and not row.startswith(";;"):
            try:
                name, start, word, _ = _CTM_ROW.fullmatch(row).groups()  # type: ignore[union-attr]
                words[name] += [(float(start), word)] * (word not in _NO_WORDS)
            except AttributeError, ValueError:
                raise HmmrecError(
                    f"{path}:{number}: expected an id, a channel, a start, a duration and a word"
                ) from None
            origins.setdefault(name, f"{path}:{number}")
    texts = {name: " ".join(word for _, word in sorted(own, key=lambda pair: pair[0])) for name, own in words.items()}
    return [Utterance(_id(name), Path(), "", text, origins[name]) for name, text in texts.items()]


def _rows(path: Path, unique: bool = True) -> Iterator[tuple[str, str, str]]:
    seen: dict[str, int] = {}
    for number, row in enumerate(read_lines(path), 1):
        if fields := row.split(None, 1):
            if seen.setdefault(key := _id(fields[0]), number) != number and unique:
                raise HmmrecError(f"{path}:{number}: the id {key!r} is already used at {path}:{seen[key]}")
            yield key, "".join(fields[1:]).strip(), f"{path}:{number}"


def read_text(path: Path) -> list[Utterance]:
    return [Utterance(key, Path(), "", text, origin) for key, text, origin in _rows(path)]


def _id(key: str) -> str:
    return canonical_id(key.replace("%20", " "))


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def _as_file(path: Path) -> str:
    """Kaldi's library takes a name with a bar at either end for a command."""
    if (name := str(path.absolute())).rstrip().endswith("|"):
        raise HmmrecError(f"{path}: a name that ends with a bar is never opened")
    return name
