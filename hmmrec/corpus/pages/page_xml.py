"""Reading PAGE XML, from 2013 to 2019."""

import re
from collections.abc import Iterator
from typing import Any

from hmmrec.corpus.pages.documents import BAD_POINTS, NO_POINTS, points_in, size_of
from hmmrec.corpus.pages.records import Layout, LineLayout

_TRANSKRIBUS_INDEX = re.compile(r"readingOrder\s*\{\s*index:\s*(\d{1,9})")


def read_layout(root: Any) -> Layout:
    """Raises ValueError."""
    if (page := root.find("{*}Page")) is None:
        raise ValueError("it has no Page")
    listed = list(dict.fromkeys(name for order in page.findall("{*}ReadingOrder") for name in _references(order)))
    ranks = {name: rank for rank, name in enumerate(listed)}

    def rank_of(region: Any) -> int:
        return next(
            (ranks[own.get("id")] for own in (region, *region.iterancestors()) if own.get("id") in ranks), len(ranks)
        )

    regions = sorted(dict.fromkeys(line.getparent() for line in page.iter("{*}TextLine")), key=rank_of)
    lines = [
        _line(line, number)
        for number, region in enumerate(regions)
        for line in _by_index(region.findall("{*}TextLine"))
    ]
    return Layout(page.get("imageFilename", ""), size_of(page, "imageWidth", "imageHeight"), None, lines)


def _references(group: Any) -> Iterator[str]:
    for child in _by_index(group.findall("*")):
        yield from filter(None, [child.get("regionRef")])
        yield from _references(child)


def _by_index(elements: list[Any]) -> list[Any]:
    """In the order of the document, unless each has an index."""
    found = [own.get("index") or "".join(_TRANSKRIBUS_INDEX.findall(own.get("custom", ""))[:1]) for own in elements]
    if not all(re.fullmatch("[0-9]{1,9}", index) for index in found):
        return elements
    return [elements[place] for place in sorted(range(len(found)), key=lambda place: int(found[place]))]


def text_of(element: Any) -> str:
    """Of several, the one with the lowest index is the truth."""
    texts = _by_index(element.findall("{*}TextEquiv"))
    return "".join(texts[0].xpath("*[local-name() = 'Unicode']//text()")) if texts else ""


def _line(line: Any, region: int) -> LineLayout:
    text = text_of(line).strip() or " ".join(map(text_of, line.findall("{*}Word"))).strip()
    try:
        polygon, baseline = (
            points_in(" ".join(own.get("points", "") for own in line.findall(f"{{*}}{name}")[:1]))
            for name in ("Coords", "Baseline")
        )
    except ValueError:
        return LineLayout(line.get("id", ""), region, NO_POINTS, NO_POINTS, text, line, BAD_POINTS)
    return LineLayout(line.get("id", ""), region, polygon, baseline, text, line)
