"""What PAGE and ALTO have in common. All coordinates are in the XML's own units."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from hmmrec.corpus.pages.members import Member

Form = Literal["page", "alto"]


class LineLayout(NamedTuple):
    id: str
    region: int  # counts the regions in reading order
    polygon: np.ndarray  # points x (x, y); it may be empty
    baseline: np.ndarray
    text: str = ""
    element: Any = None
    fault: str = ""
    number: int = 0  # its place among the lines of its page


class Layout(NamedTuple):
    image_name: str
    size: tuple[float, float] | None
    units_an_inch: float | None  # None for pixels
    lines: list[LineLayout]  # in reading order


@dataclass(frozen=True, slots=True)
class Page:
    name: str  # its path below what the user named, with no suffix
    document: Member | None  # None if its lines were found in the image
    form: Form
    image: Member | None
    image_name: str
    size: tuple[float, float] | None
    units_an_inch: float | None = None
    line_height: float = 0.0  # a usual one, which says how much detail the image needs


def rectangle(left: float, right: float, top: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
