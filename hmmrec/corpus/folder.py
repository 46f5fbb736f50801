"""A folder of pages' XML, or of line images or recordings with a `.gt.txt` file beside each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hmmrec.corpus.recordings import is_recording_name, is_source_name
from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import read_lines

if TYPE_CHECKING:
    from hmmrec.corpus.pages.records import Page

_TRANSCRIPT = ".gt.txt"
_OCROPUS_VARIANTS = (".bin", ".nrm")


def read_folder(root: Path, transcripts: bool, signs: bool | None = None) -> list[Utterance]:
    """Every image under `root`, or with `signs` every recording. If that is None, whichever more transcripts name.

    An id is the path below `root`, less its suffix; a subfolder is a writer.
    """
    images, recordings, frames = list[_Found](), list[_Found](), list[_Found]()
    documents = list[Path]()
    for folder, names in _walk(root):
        documents += [folder / name for name in names if name.lower().endswith(".xml")]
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
    if documents and not signs:
        from hmmrec.corpus.pages.reading import pages_on_disk

        pages = pages_on_disk(documents, root)
        if any(page.document for page, _ in pages) or (
            pages and not any(own.transcribed for own in images + recordings)
        ):
            return _with_images(pages, images, root, transcripts)
    if signs is None:
        signs = not images or sum(own.transcribed for own in recordings) > sum(own.transcribed for own in images)
    return [_utterance(found, root, transcripts) for found in (recordings if signs else images)]


def _with_images(
    pages: "list[tuple[Page, list[Utterance]]]", images: "list[_Found]", root: Path, transcripts: bool
) -> list[Utterance]:
    """And the images that no XML file names; where transcripts are wanted, only those that have one."""
    used = {page.image.path.with_suffix("") for page, _ in pages if page.image}
    others = [own for own in images if Path(os.path.abspath(own.path)).with_suffix("") not in used or own.transcribed]
    own_lines = [_utterance(own, root, transcripts) for own in others if own.transcribed or not transcripts]
    cut_already = {Path(os.path.abspath(own.path)) for own in images if own.transcribed}
    return [
        line for page, lines in pages if not (page.image and page.image.path in cut_already) for line in lines
    ] + own_lines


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
