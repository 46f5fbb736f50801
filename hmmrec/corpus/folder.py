"""A folder of pages' XML, or of line images or recordings with a `.gt.txt` file beside each."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hmmrec.corpus.recordings import is_recording_name, is_source_name
from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import read_lines
from hmmrec.spool import Spool
lazy from hmmrec.corpus.pages.reading import Pages, pages_on_disk

_TRANSCRIPT = ".gt.txt"
_OCROPUS_VARIANTS = (".bin", ".nrm")


class _Found(NamedTuple):
    path: Path
    stem: str
    transcript: Path
    transcribed: bool
    is_recording: bool


def read_folder(root: Path, transcripts: bool, signs: bool | None = None) -> Iterator[Utterance]:
    """Every image under `root`, or with `signs` every recording. If that is None, whichever more transcripts name.

    An id is the path below `root`, less its suffix; a subfolder is a writer.
    """
    documents = list[Path]()
    sources = Spool(_sources(root, documents))
    counts = Counter((own.is_recording, own.transcribed) for own in sources)
    if documents and not signs:
        pages = pages_on_disk(documents, root)
        if any(page.document for page, _ in pages) or (pages and not any(transcribed for _, transcribed in counts)):
            return _with_images(pages, Spool(own for own in sources if not own.is_recording), root, transcripts)
    if signs is None:
        signs = all(is_recording for is_recording, _ in counts) or counts[True, True] > counts[False, True]
    return (_utterance(found, root, transcripts) for found in sources if found.is_recording == signs)


def _sources(root: Path, documents: list[Path]) -> Iterator[_Found]:
    """A subfolder of images may be one recording too; those come last. XML files are added to `documents`."""
    frames = []
    for folder, names in _walk(root):
        documents += [folder / name for name in names if name.lower().endswith(".xml")]
        texts, exact, has_images = {canonical_id(name).lower(): name for name in names}, set(names), False
        for name in filter(is_source_name, names):
            if ".bin." in name and name.replace(".bin.", ".nrm.") in exact:
                continue  # OCRopus keeps the same line in grey too
            wanted = _stem(name) + _TRANSCRIPT
            text = wanted if wanted in exact else texts.get(canonical_id(wanted).lower())
            yield _Found(folder / name, _stem(name), folder / (text or wanted), bool(text), is_recording_name(name))
            has_images |= not is_recording_name(name)
        if has_images and folder != root:
            beside = folder.with_name(folder.name + _TRANSCRIPT)
            frames.append(_Found(folder, folder.name, beside, beside.exists(), True))
    yield from frames


def _with_images(pages: Pages, images: Sequence[_Found], root: Path, transcripts: bool) -> Iterator[Utterance]:
    """And the images that no XML file names; where transcripts are wanted, only those that have one."""
    used, cut_already = set(), {os.path.abspath(own.path) for own in images if own.transcribed}
    for page, lines in pages:
        if page.image:
            used.add(page.image.path.with_suffix(""))
        if not (page.image and str(page.image.path) in cut_already):
            yield from lines
    for own in images:
        if own.transcribed or not (transcripts or Path(os.path.abspath(own.path)).with_suffix("") in used):
            yield _utterance(own, root, transcripts)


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
