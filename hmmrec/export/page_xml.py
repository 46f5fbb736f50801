"""Writing PAGE XML."""

from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import numpy as np
from lxml import etree

from hmmrec.corpus.pages.documents import name_of
from hmmrec.corpus.pages.page_xml import text_of
from hmmrec.corpus.pages.records import Layout, rectangle
from hmmrec.export.elements import Ids, add, box_of, is_same_text, outline_of, remove, rounded, whole
from hmmrec.recognizer.reading import Reading

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_BEFORE_WORDS = ("AlternativeImage", "Coords", "Baseline")


def new_document(layout: Layout) -> tuple[Any, list[Any]]:
    """With the layout's lines, and no text; and those lines' elements. The layout must be in pixels."""
    assert layout.size is not None
    root, ids, elements = etree.Element(f"{{{_NAMESPACE}}}PcGts", nsmap={None: _NAMESPACE}), Ids(), []
    about, now = add(root, "Metadata"), datetime.now(UTC).isoformat(timespec="seconds")
    for name, content in {"Creator": "hmmrec", "Created": now, "LastChange": now}.items():
        add(about, name, content=content)
    width, height = map(round, layout.size)
    page = add(root, "Page", imageFilename=layout.image_name, imageWidth=width, imageHeight=height)
    for number, group in groupby(layout.lines, lambda line: line.region):
        lines, region = list(group), add(page, "TextRegion", id=ids(f"r{number + 1}"))
        left, top, right, bottom = box_of(np.vstack([line.polygon for line in lines]))
        _points(region, "Coords", rectangle(left, right, top, bottom))
        for line in lines:
            elements.append(add(region, "TextLine", id=ids(line.id or "l")))
            _points(elements[-1], "Coords", line.polygon)
            if len(line.baseline) > 1:
                _points(elements[-1], "Baseline", line.baseline)
    return root, elements


def fill(line: Any, reading: Reading, ids: Ids) -> None:
    """A line's own text stays if it has been aligned and not read."""
    remove(line, "Word")
    at = 1 + max((place for place, child in enumerate(line) if name_of(child) in _BEFORE_WORDS), default=-1)
    if reading.confidence is not None or not reading.text or not is_same_text(text_of(line), reading.text):
        remove(line, "TextEquiv")
        _text(line, reading.text, reading.confidence, at)
    for number, (word, chars) in enumerate(reading.spelled()):
        element = add(line, "Word", at + number, id=ids(f"{line.get('id', '')}_w{number + 1}"))
        _points(element, "Coords", outline_of(word))
        for place, char in enumerate(chars, 1):
            glyph = add(element, "Glyph", id=ids(f"{element.get('id')}_g{place}"))
            _points(glyph, "Coords", outline_of(char))
            _text(glyph, char.text, char.confidence)
        _text(element, word.text, word.confidence)


def finish(lines: list[Any]) -> None:
    """A region's own text must not contradict its lines'."""
    for region in dict.fromkeys(line.getparent() for line in lines):
        text = "\n".join(map(text_of, region.findall("{*}TextLine")))
        if (old := region.find("{*}TextEquiv")) is not None and text_of(region).split() != text.split():
            at = region.index(old)
            remove(region, "TextEquiv")
            _text(region, text, None, at)


def _points(parent: Any, name: str, points: np.ndarray) -> None:
    add(parent, name, points=" ".join(f"{x},{y}" for x, y in whole(points)))


def _text(parent: Any, text: str, confidence: float | None, at: int | None = None) -> None:
    add(add(parent, "TextEquiv", at, conf=rounded(confidence)), "Unicode", content=text)
