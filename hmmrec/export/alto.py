"""Writing ALTO. Outlines and glyphs came with version 4; an older file gets its words' boxes."""

from itertools import groupby
from typing import Any

import numpy as np
from lxml import etree

from hmmrec.corpus.pages.alto import text_of
from hmmrec.corpus.pages.records import Layout
from hmmrec.export.elements import Ids, add, box_of, is_same_text, outline_of, remove, rounded, whole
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
    """Strings that have been aligned and not read keep their spelling, and all else if each is one word."""
    aligned, strings = (
        reading.confidence is None and is_same_text(text_of(line), reading.text),
        line.findall("{*}String"),
    )
    spellings = text_of(line).split()
    if not (aligned and len(spellings) == len(reading.words)):
        spellings = [word.text for word in reading.words]
    if not (aligned and len(strings) == len(reading.words) == len(text_of(line).split())):
        remove(line, "String", "SP", "HYP")
        strings = []
        for number, (word, spelling) in enumerate(zip(reading.words, spellings), 1):
            if strings:
                add(line, "SP")
            name = ids(f"{line.get('ID', '')}_w{number}")
            strings.append(add(line, "String", ID=name, CONTENT=spelling, WC=rounded(word.confidence)))
    if not reading.words:  # a line must have a string
        add(line, "String", CONTENT=reading.text, **{name: line.get(name) for name in _BOX})
    for string, (word, chars) in zip(strings, reading.spelled()):
        string.attrib.update({name: str(value) for name, value in _box(outline_of(word)).items()})
        if etree.QName(line).namespace == _NAMESPACE:
            remove(string, "Shape", "Glyph")
            _shape(string, outline_of(word))
            for char in chars:
                own = outline_of(char)
                _shape(add(string, "Glyph", CONTENT=char.text, GC=rounded(char.confidence), **_box(own)), own)


def finish(lines: list[Any]) -> None:
    """Blocks have no text of their own."""


def _box(points: np.ndarray) -> dict[str, Any]:
    left, top, right, bottom = box_of(points)
    return dict(zip(_BOX, (left, top, right - left, bottom - top)))


def _shape(parent: Any, points: np.ndarray) -> None:
    add(add(parent, "Shape", 0), "Polygon", POINTS=_listed(points))


def _listed(points: np.ndarray) -> str:
    return " ".join(f"{x} {y}" for x, y in whole(points))
