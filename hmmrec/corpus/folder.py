"""A folder of line images, each with its transcript in a `.gt.txt` file beside it."""

import os
from pathlib import Path

from hmmrec.corpus.images import is_image_name
from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import read_lines

_TRANSCRIPT = ".gt.txt"
_OCROPUS_VARIANTS = (".bin", ".nrm")


def read_folder(root: Path, transcripts: bool) -> list[Utterance]:
    """Every image under `root`. An id is the path below it, less its suffix; a subfolder is a writer."""
    utterances, visited = [], set()
    for folder, subfolders, names in os.walk(root, followlinks=True, onerror=_stop):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        below = Path(folder).relative_to(root)
        texts = {canonical_id(name).lower(): name for name in names}
        exact = set(names)
        for name in sorted(name for name in names if is_image_name(name) and not name.startswith(".")):
            if ".bin." in name and name.replace(".bin.", ".nrm.") in exact:
                continue  # OCRopus keeps the same line in grey too
            stem = _stem(name)
            path, text, fault = Path(folder, name), "", ""
            if transcripts:
                wanted = stem + _TRANSCRIPT
                found = wanted if wanted in exact else texts.get(canonical_id(wanted).lower(), wanted)
                try:
                    text = " ".join(read_lines(Path(folder, found))).strip()
                except HmmrecError as error:
                    fault = str(error)
            writer = below.as_posix() if below.parts else ""
            utterances.append(Utterance(canonical_id((below / stem).as_posix()), path, writer, text, str(path), fault))
    return utterances


def _stop(error: OSError) -> None:
    raise HmmrecError(f"{error.filename}: cannot be read: {error.strerror}")


def bare_image(path: Path) -> Utterance:
    return Utterance(canonical_id(_stem(path.name)), path, origin=str(path))


def _stem(name: str) -> str:
    stem = Path(name).stem
    return " ".join((Path(stem).stem if stem.endswith(_OCROPUS_VARIANTS) else stem).split("\t")).replace("\n", " ")
