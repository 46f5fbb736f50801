"""What the writers of XML share."""

from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import regex
from lxml import etree

from hmmrec.corpus.pages.records import rectangle
from hmmrec.recognizer.reading import Span
from hmmrec.text.normalisation import Normalisation

_NOT_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Any, name: str, at: int | None = None, content: str | None = None, **attributes: object) -> Any:
    """A child in its parent's namespace. Attributes that are None are left out."""
    values = {key: _NOT_XML.sub("\ufffd", str(value)) for key, value in attributes.items() if value is not None}
    child = etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), values)
    child.text = content and _NOT_XML.sub("\ufffd", content)
    if at is not None:
        parent.insert(at, child)
    return child


def remove(parent: Any, *names: str) -> None:
    for child in [child for name in names for child in parent.findall(f"{{*}}{name}")]:
        parent.remove(child)


class Ids:
    """Valid ones that the document does not have yet."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def __call__(self, wanted: str) -> str:
        wanted = regex.sub(r"^(?![A-Za-z_])", "_", regex.sub(r"[^A-Za-z0-9_.-]", "_", wanted))
        name = next(own for n in count() if (own := f"{wanted}_{n}" if n else wanted) not in self._taken)
        self._taken.add(name)
        return name


def is_same_text(written: str, aligned: str) -> bool:
    """Under any model's normalisation."""
    loosely = Normalisation("NFKC", vowel_marks=False)
    return loosely(written) == loosely(aligned)


def outline_of(span: Span) -> np.ndarray:
    return np.array(span.outline) if span.outline else rectangle(span.left, span.right, span.top, span.bottom)


def whole(points: np.ndarray) -> list[list[int]]:
    return points.round().clip(0).astype(int).tolist()


def box_of(points: np.ndarray) -> tuple[int, int, int, int]:
    """Left, top, right and bottom."""
    (left, top), (right, bottom) = whole(np.array([points.min(0), points.max(0)]))
    return left, top, right, bottom


def rounded(confidence: float | None) -> str | None:
    return None if confidence is None else f"{confidence:.4f}"
