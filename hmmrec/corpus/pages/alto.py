"""Reading ALTO, from version 2 to 4."""

from typing import Any

import numpy as np

from hmmrec.corpus.pages.documents import BAD_POINTS, NO_POINTS, name_of, numbers_in, points_in, size_of
from hmmrec.corpus.pages.records import Layout, LineLayout, rectangle

_UNITS_AN_INCH = {"pixel": None, "mm10": 254.0, "inch1200": 1200.0}


def read_layout(root: Any) -> Layout:
    """Raises ValueError."""
    if len(pages := root.findall("{*}Layout/{*}Page")) != 1:
        raise ValueError(f"it has {len(pages)} pages, and must have one")
    if (unit := (root.findtext(".//{*}MeasurementUnit") or "pixel").strip().lower()) not in _UNITS_AN_INCH:
        raise ValueError(f"its unit is {unit!r}, not one of {', '.join(_UNITS_AN_INCH)}")
    listed = [name for own in root.iterfind("{*}ReadingOrder//{*}ElementRef") for name in own.get("REF", "").split()]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(listed))}

    def rank_of(line: Any) -> int:
        return next(
            (ranks[own.get("ID")] for own in (line, *line.iterancestors()) if own.get("ID") in ranks), len(ranks)
        )

    ordered, regions = sorted(pages[0].iter("{*}TextLine"), key=rank_of), dict[Any, int]()
    lines = [_line(line, regions.setdefault(line.getparent(), len(regions))) for line in ordered]
    image = (root.findtext(".//{*}sourceImageInformation/{*}fileName") or "").strip()
    return Layout(image, size_of(pages[0], "WIDTH", "HEIGHT"), _UNITS_AN_INCH[unit], lines)


def text_of(line: Any) -> str:
    gap = "" if line.find("{*}SP") is not None else " "
    starts = {"String": gap, "SP": " ", "HYP": ""}
    return "".join(starts[name_of(part)] + part.get("CONTENT", "") for part in line if name_of(part) in starts).strip()


def _line(line: Any, region: int) -> LineLayout:
    text = text_of(line)
    try:
        shape = line.find("{*}Shape/{*}Polygon")
        if len(polygon := points_in(None if shape is None else shape.get("POINTS"))) < 3:
            polygon = NO_POINTS
            if box := numbers_in(" ".join(line.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))):
                left, top, width, height = box
                polygon = rectangle(left, left + width, top, top + height)
        numbers = numbers_in(line.get("BASELINE"))
        baseline = NO_POINTS if len(numbers) == 1 else np.reshape(numbers, (-1, 2))  # one number is a level line
    except ValueError:
        return LineLayout(line.get("ID", ""), region, NO_POINTS, NO_POINTS, text, line, BAD_POINTS)
    return LineLayout(line.get("ID", ""), region, polygon, baseline, text, line)
