"""The result for one line: its text, and where each word and character lies in the source image."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from hmmrec.corpus.images import GreyImage
from hmmrec.features.boxes import unit_boxes
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.measured_line import MeasuredLine


@dataclass(frozen=True, slots=True)
class Span:
    """A box in pixels of the upright source image; `right` and `bottom` lie just outside it."""

    text: str
    left: int
    right: int
    top: int
    bottom: int


@dataclass(frozen=True)
class Reading:
    """All in logical order. Gaps have no span."""

    text: str
    words: tuple[Span, ...] = ()
    chars: tuple[Span, ...] = ()

    def __str__(self) -> str:
        return self.text


def locate(
    text: str, scan_places: Sequence[int], bounds: np.ndarray, front_end: FrontEnd, line: MeasuredLine
) -> Reading:
    """Letter i of `text` was scanned as unit `scan_places[i]`, and unit u starts at frame `bounds[u]`."""
    gaps = np.zeros(len(text), bool)
    gaps[list(scan_places)] = [letter == " " for letter in text]
    boxes = np.column_stack(unit_boxes(front_end, line, bounds, gaps)).tolist()
    words, chars = [], []
    for is_gap, run in groupby(zip(text, scan_places), lambda pair: pair[0] == " "):
        if not is_gap:
            spans = [_span(letter, boxes[unit], line.image) for letter, unit in run]
            chars += spans
            words.append(_union(spans))
    return Reading(" ".join(word.text for word in words), tuple(words), tuple(chars))


def _span(letter: str, box: list[float], image: GreyImage) -> Span:
    """In whole pixels, and at least one each way."""
    left, right, top, bottom = map(round, box)
    left, top = min(left, image.width - 1), min(top, image.height - 1)
    return Span(letter, left, max(right, left + 1), top, max(bottom, top + 1))


def _union(spans: list[Span]) -> Span:
    text, left, right, top, bottom = zip(*((s.text, s.left, s.right, s.top, s.bottom) for s in spans))
    return Span("".join(text), min(left), max(right), min(top), max(bottom))
