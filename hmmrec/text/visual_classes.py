"""Sets of units that look alike from the side: the questions that a tying tree may ask about a neighbour."""

import unicodedata
from pathlib import Path

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines
from hmmrec.text.joining import FORM_NAMES
from hmmrec.text.units import MARGIN, SPACE, Inventory, Unit


def class_files(own: str | None) -> list[Path]:
    """The user's file, or else those that come with hmmrec."""
    return [Path(own)] if own else sorted((Path(__file__).parent / "classes").glob("*.txt"))


def read_classes(path: PathLike) -> dict[str, list[tuple[str, list[str]]]]:
    """Each class's members, as letters and their forms, from rows such as `descender = ر ز ن:isolated,final`."""
    classes: dict[str, list[tuple[str, list[str]]]] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        name, equals, members = (part.strip() for part in unicodedata.normalize("NFC", line).partition("="))
        if not (name and equals and members):
            raise HmmrecError(f"{path}:{number}: expected `name = letters`")
        for member in members.split():
            letters, _, listed = (
                member.rpartition(":") if member.strip(":") and ":" in member[1:-1] else (member, "", "")
            )
            forms = listed.lower().split(",") if listed else list(FORM_NAMES.values())
            if unknown := set(forms) - set(FORM_NAMES.values()):
                known = ", ".join(FORM_NAMES.values())
                raise HmmrecError(f"{path}:{number}: {min(unknown)!r} is not a form; the forms are {known}")
            classes.setdefault(name, []).append((letters, forms))
    return classes


def visual_classes(inventory: Inventory, files: list[Path]) -> dict[str, np.ndarray]:
    """For each class that has members in the inventory, a mask over its units."""
    masks = {"blank": np.isin(np.arange(len(inventory)), (MARGIN, SPACE))}
    for path in files:
        for name, members in read_classes(path).items():
            mask = np.array([any(_matches(unit, *member) for member in members) for unit in inventory.units])
            if mask.any():
                masks[name] = masks.get(name, False) | mask
    return masks


def _matches(unit: Unit, letters: str, forms: list[str]) -> bool:
    return len(unit.letter) == 1 and unit.form in forms and (unit.letter in letters or letters == "*")
