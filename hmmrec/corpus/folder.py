"""A folder of line images or recordings, each with its transcript in a `.gt.txt` file beside it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hmmrec.corpus.recordings import is_recording_name, is_source_name
from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import read_lines

_TRANSCRIPT = ".gt.txt"
_OCROPUS_VARIANTS = (".bin", ".nrm")


def read_folder(root: Path, transcripts: bool, signs: bool | None = None) -> list[Utterance]:
    """Every image under `root`, or with `signs` every recording. If that is None, whichever more transcripts name.

    An id is the path below `root`, less its suffix; a subfolder is a writer.
    """
    images, recordings, frames = list[_Found](), list[_Found](), list[_Found]()
    for folder, names in _walk(root):
        texts, exact = {canonical_id(name).lower(): name for name in names}, set(names)
        for name in names:
            if ".bin." in name and name.replace(".bin.", ".nrm.") in exact:
                continue  # OCRopus keeps the same line in grey too
            if is_source_name(name):
                wanted = _stem(name) + _TRANSCRIPT
                text = wanted if wanted in exact else texts.get(canonical_id(wanted).lower())
                found = _Found(folder / name, _stem(name), folder / (text or wanted), bool(text))
                (recordings if is_recording_name(name) else images).append(found)
        if images and images[-1].path.parent == folder and folder != root:
            beside = folder.with_name(folder.name + _TRANSCRIPT)
            frames.append(_Found(folder, folder.name, beside, beside.exists()))
    recordings += frames
    if signs is None:
        signs = not images or sum(own.transcribed for own in recordings) > sum(own.transcribed for own in images)
    return [_utterance(found, root, transcripts) for found in (recordings if signs else images)]


class _Found(NamedTuple):
    path: Path
    stem: str
    transcript: Path
    transcribed: bool


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True, onerror=_stop):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        yield Path(folder), sorted(name for name in names if not name.startswith("."))


def _utterance(found: _Found, root: Path, transcripts: bool) -> Utterance:
    below, text, fault = found.path.parent.relative_to(root), "", ""
    if transcripts:
        try:
            text = " ".join(read_lines(found.transcript)).strip()
        except HmmrecError as error:
            fault = str(error)
    name, writer = canonical_id((below / found.stem).as_posix()), below.as_posix() if below.parts else ""
    return Utterance(name, found.path, writer, text, str(found.path), fault)


def _stop(error: OSError) -> None:
    raise HmmrecError(f"{error.filename}: cannot be read: {error.strerror}")


def bare_source(path: Path) -> Utterance:
    return Utterance(canonical_id(path.resolve().name if path.is_dir() else _stem(path.name)), path, origin=str(path))


def _stem(name: str) -> str:
    stem = Path(name).stem
    return " ".join((Path(stem).stem if stem.endswith(_OCROPUS_VARIANTS) else stem).split("\t")).replace("\n", " ")
