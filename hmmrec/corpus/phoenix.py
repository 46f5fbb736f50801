"""RWTH-PHOENIX-Weather 2014: where its frames lie, and its references in sclite's STM form."""

import re
from pathlib import Path

from hmmrec.corpus.table import canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines

_STM_ROW = re.compile(r"(\S+)\s+\S+\s+(\S+)\s+[-+.\de]+\s+[-+.\de]+(?:\s+<\S*>)?(\s.*)?", re.IGNORECASE)


def root_of_paths(table: Path) -> Path:
    """What the paths in a table are relative to: its own folder, unless it is a `PART.corpus.csv` of the release."""
    if (name := table.name.lower()).endswith(".corpus.csv"):
        part, folder = name.partition(".")[0], table.absolute().parent
        release = folder / ".." / ".." / "features" / "fullFrame-210x260px"
        return next((root for root in (release / part, folder / part) if root.is_dir()), table.parent)
    return table.parent


def is_stm(path: PathLike | None) -> bool:
    return str(path).lower().removesuffix(".gz").endswith(".stm")


def read_stm(path: PathLike) -> list[Utterance]:
    lines = []
    for number, row in enumerate(map(str.strip, read_lines(path)), 1):
        if row and not row.startswith(";;"):
            if not (fields := _STM_ROW.fullmatch(row)):
                raise HmmrecError(f"{path}:{number}: expected an id, a channel, a signer, two times and the glosses")
            lines.append(Utterance(canonical_id(fields[1]), Path(), fields[2], fields[3] or "", f"{path}:{number}"))
    return lines
