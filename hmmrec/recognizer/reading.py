"""The result for one line: its text, and where each word and character lies in the source image."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from hmmrec.corpus.images import GreyImage
from hmmrec.features.boxes import unit_boxes
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.measured_line import MeasuredLine
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.text.bidi import Reordered


@dataclass(frozen=True, slots=True)
class Span:
    """A box in pixels of the upright source image; `right` and `bottom` lie just outside it."""

    text: str
    left: int
    right: int
    top: int
    bottom: int
    confidence: float | None = None  # the probability that it is right


@dataclass(frozen=True)
class Reading:
    """All in logical order. Gaps have no span."""

    text: str
    words: tuple[Span, ...] = ()
    chars: tuple[Span, ...] = ()
    confidence: float | None = None  # the share of its characters that should be right
    lattice: LineLattice | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.text


def locate(
    logical: Reordered, bounds: np.ndarray, front_end: FrontEnd, line: MeasuredLine, sure: np.ndarray | None = None
) -> Reading:
    """Letter i was scanned as unit `logical.source[i]`. Unit u starts at frame `bounds[u]`, and `sure[u]` has the
    confidence of its word and its own.
    """
    gaps = np.zeros(len(logical.text), bool)
    gaps[logical.source] = [letter == " " for letter in logical.text]
    boxes = np.column_stack(unit_boxes(front_end, line, bounds, gaps)).tolist()
    confidences = [(None, None)] * len(gaps) if sure is None else sure.tolist()
    words, chars = [], []
    for is_gap, run in groupby(zip(logical.text, logical.source), lambda pair: pair[0] == " "):
        if not is_gap:
            letters = list(run)
            spans = [_span(letter, boxes[unit], line.image, confidences[unit][1]) for letter, unit in letters]
            chars += spans
            words.append(_union(spans, confidences[letters[0][1]][0]))
    confidence = None if sure is None else float(sure[~gaps, 1].mean()) if words else 0.0
    return Reading(" ".join(word.text for word in words), tuple(words), tuple(chars), confidence)


def _span(letter: str, box: list[float], image: GreyImage, confidence: float | None) -> Span:
    """In whole pixels, and at least one each way."""
    left, right, top, bottom = map(round, box)
    left, top = min(left, image.width - 1), min(top, image.height - 1)
    return Span(letter, left, max(right, left + 1), top, max(bottom, top + 1), confidence)


def _union(spans: list[Span], confidence: float | None) -> Span:
    text, left, right, top, bottom = zip(*((s.text, s.left, s.right, s.top, s.bottom) for s in spans))
    return Span("".join(text), min(left), max(right), min(top), max(bottom), confidence)
