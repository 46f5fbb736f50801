"""Writing hOCR."""

from itertools import groupby
from typing import Any

import numpy as np
from lxml import etree

from hmmrec.corpus.pages.records import Layout
from hmmrec.export.elements import Ids, add, box_of, outline_of
from hmmrec.recognizer.reading import Reading
from hmmrec.text.bidi import main_direction

_NAMESPACE = "http://www.w3.org/1999/xhtml"


def new_document(layout: Layout) -> tuple[Any, list[Any]]:
    """With the layout's lines, and no text; and those lines' elements. The layout must be in pixels."""
    assert layout.size is not None
    root, ids, elements = etree.Element(f"{{{_NAMESPACE}}}html", nsmap={None: _NAMESPACE}), Ids(), []
    add(head := add(root, "head"), "meta", charset="utf-8")
    add(head, "title", content=layout.image_name or "page")
    for name, content in {"ocr-system": "hmmrec", "ocr-capabilities": "ocr_page ocr_carea ocr_line ocrx_word"}.items():
        add(head, "meta").attrib.update({"name": name, "content": content})
    image = layout.image_name.replace('"', "%22").replace(";", "%3B")
    page = _part(
        add(root, "body"), "div", "ocr_page", ids("page"), np.array([(0, 0), layout.size]), f'; image "{image}"'
    )
    for number, group in groupby(layout.lines, lambda line: line.region):
        lines = list(group)
        area = _part(page, "div", "ocr_carea", ids(f"r{number + 1}"), np.vstack([line.polygon for line in lines]))
        elements += [_part(area, "div", "ocr_line", ids(line.id or "l"), line.polygon) for line in lines]
    return root, elements


def fill(line: Any, reading: Reading, ids: Ids) -> None:
    line.set("dir", main_direction([reading.text]))
    line.text = "" if reading.words else reading.text
    for number, (word, chars) in enumerate(reading.spelled(), 1):
        more = "; x_bboxes " + " ".join(str(side) for char in chars for side in box_of(outline_of(char)))
        more += "" if word.confidence is None else f"; x_wconf {round(100 * word.confidence)}"
        _part(
            line, "span", "ocrx_word", ids(f"{line.get('id')}_w{number}"), outline_of(word), more, word.text
        ).tail = " "


def finish(lines: list[Any]) -> None:
    """Areas have no text of their own."""


def _part(parent: Any, tag: str, kind: str, name: str, points: np.ndarray, more: str = "", text: str = "") -> Any:
    # An empty text keeps the end tag, which a parser of HTML needs.
    return add(
        parent, tag, None, text, id=name, title="bbox {} {} {} {}".format(*box_of(points)) + more, **{"class": kind}
    )
