"""Schemes: which classes of clitic to split off a word."""

import re
from dataclasses import dataclass
from pathlib import Path

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines

CLASSES = ("QUES", "CONJ", "PART", "FUT", "NART", "DART", "REST", "PRON")


@dataclass(frozen=True)
class Scheme:
    classes: frozenset[str]


def read_scheme(name_or_path: PathLike) -> Scheme:
    """A scheme that comes with hmmrec, or a file that lists classes. `#` starts a comment."""
    shipped = {file.stem: file for file in sorted((Path(__file__).parent / "schemes").glob("*.txt"))}
    path = shipped.get(str(name_or_path).upper(), Path(name_or_path))
    if not path.exists():
        raise HmmrecError(f"{name_or_path} is neither a file nor one of the schemes {', '.join(shipped)}")
    classes = set()
    for number, line in enumerate(read_lines(path), 1):
        for name in re.findall(r"[^\s,;\"\x1a]+", line.partition("#")[0]):
            if name.upper() not in CLASSES:
                raise HmmrecError(f"{path}:{number}: {name!r} is not a class; the classes are {', '.join(CLASSES)}")
            classes.add(name.upper())
    if not classes - {"REST"}:
        raise HmmrecError(f"{path}: names no class to split off")
    return Scheme(frozenset(classes - {"REST"}))
