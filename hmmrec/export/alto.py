"""Writing ALTO. Outlines and glyphs came with version 4; an older file gets its words' boxes."""

from itertools import groupby
from typing import Any

import numpy as np
from lxml import etree

from hmmrec.corpus.pages.records import Layout
from hmmrec.export.elements import Ids, add, box_of, outline_of, remove, rounded, whole
from hmmrec.recognizer.reading import Reading

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_BOX = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


def new_document(layout: Layout) -> tuple[Any, list[Any]]:
    """With the layout's lines, and no text; and those lines' elements. The layout must be in pixels."""
    assert layout.size is not None
    root, ids, elements = etree.Element(f"{{{_NAMESPACE}}}alto", nsmap={None: _NAMESPACE}), Ids(), []
    add(about := add(root, "Description"), "MeasurementUnit", content="pixel")
    add(add(about, "sourceImageInformation"), "fileName", content=layout.image_name)
    width, height = map(round, layout.size)
    page = add(add(root, "Layout"), "Page", ID=ids("page"), PHYSICAL_IMG_NR=1, WIDTH=width, HEIGHT=height)
    space = add(page, "PrintSpace", HPOS=0, VPOS=0, WIDTH=width, HEIGHT=height)
    for number, group in groupby(layout.lines, lambda line: line.region):
        lines = list(group)
        block = add(space, "TextBlock", ID=ids(f"r{number + 1}"), **_box(np.vstack([line.polygon for line in lines])))
        for line in lines:
            baseline = _listed(line.baseline) if len(line.baseline) > 1 else None
            elements.append(add(block, "TextLine", ID=ids(line.id or "l"), BASELINE=baseline, **_box(line.polygon)))
            _shape(elements[-1], line.polygon)
    return root, elements


def fill(line: Any, reading: Reading, ids: Ids) -> None:
    remove(line, "String", "SP", "HYP")
    if not reading.words:  # a line must have a string
        add(line, "String", CONTENT=reading.text, **{name: line.get(name) for name in _BOX})
    outlines = etree.QName(line).namespace == _NAMESPACE
    for number, (word, chars) in enumerate(reading.spelled(), 1):
        if number > 1:
            add(line, "SP")
        name, corners = ids(f"{line.get('ID', '')}_w{number}"), outline_of(word)
        string = add(line, "String", ID=name, CONTENT=word.text, WC=rounded(word.confidence), **_box(corners))
        if outlines:
            _shape(string, corners)
            for place, char in enumerate(chars, 1):
                own, sure = outline_of(char), rounded(char.confidence)
                _shape(add(string, "Glyph", ID=ids(f"{name}_g{place}"), CONTENT=char.text, GC=sure, **_box(own)), own)


def finish(lines: list[Any]) -> None:
    """Blocks have no text of their own."""


def _box(points: np.ndarray) -> dict[str, Any]:
    left, top, right, bottom = box_of(points)
    return dict(zip(_BOX, (left, top, right - left, bottom - top)))


def _shape(parent: Any, points: np.ndarray) -> None:
    add(add(parent, "Shape"), "Polygon", POINTS=_listed(points))


def _listed(points: np.ndarray) -> str:
    return " ".join(f"{x} {y}" for x, y in whole(points))
