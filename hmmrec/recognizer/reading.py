"""The result for one line: its text, and where each word and character lies in the source image."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from hmmrec.corpus.pages.cut import Cut
from hmmrec.errors import LineError
from hmmrec.features.frontend import FrontEnd
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.text.bidi import Reordered


@dataclass(frozen=True, slots=True)
class Span:
    """A box in pixels of the upright source image; `right` and `bottom` lie just outside it.

    In a recording, `left` and `right` count its frames, and `top` and `bottom` are 0.
    """

    text: str
    left: int
    right: int
    top: int
    bottom: int
    confidence: float | None = None  # the probability that it is right
    outline: tuple[tuple[int, int], ...] = ()  # of a line that was cut from a page: four corners, which the box holds


@dataclass(frozen=True)
class Reading:
    """All in logical order. Gaps have no span, and a gloss is one word and one of the `chars`."""

    text: str
    words: tuple[Span, ...] = ()
    chars: tuple[Span, ...] = ()
    confidence: float | None = None  # the share of its characters that should be right
    lattice: LineLattice | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.text

    def spelled(self) -> Iterator[tuple[Span, tuple[Span, ...]]]:
        """Each word with its `chars`."""
        start = 0
        for word in self.words:
            end = start + (1 if self.chars[start].text == word.text else len(word.text))
            yield word, self.chars[start:end]
            start = end


Outcome = Reading | LineError


def locate(
    logical: Reordered, bounds: np.ndarray, front_end: FrontEnd[Any], source: Any, sure: np.ndarray | None = None
) -> Reading:
    """Character i was scanned as part of unit `logical.source[i]`. Unit u starts at frame `bounds[u]`, and `sure[u]`
    has the confidence of its word and its own.
    """
    by_unit = groupby(zip(logical.text, logical.source), lambda pair: pair[1])
    letters = [("".join(character for character, _ in run), unit) for unit, run in by_unit]
    gaps, extent = np.zeros(len(letters), bool), front_end.extent(source)
    gaps[[unit for letter, unit in letters if letter == " "]] = True
    boxes = front_end.boxes(source, bounds, gaps).tolist()
    confidences = [(None, None)] * len(gaps) if sure is None else sure.tolist()
    words, chars = [], []
    for is_gap, run in groupby(letters, lambda pair: pair[0] == " "):
        if not is_gap:
            own = list(run)
            spans = [_span(letter, boxes[unit], extent, confidences[unit][1]) for letter, unit in own]
            chars += spans
            words.append(_union(spans, confidences[own[0][1]][0]))
    confidence = None if sure is None else float(sure[~gaps, 1].mean()) if words else 0.0
    return Reading(" ".join(word.text for word in words), tuple(words), tuple(chars), confidence)


def on_page(reading: Reading, source: object) -> Reading:
    """From the picture of a line that was cut from a page to the page's own coordinates."""
    if not isinstance(source, Cut) or not (spans := (*reading.words, *reading.chars)):
        return reading
    strip, size, lattice = source.strip, source.page.size or np.inf, reading.lattice

    def outlines(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        corners = strip.to_page(boxes[:, [0, 2, 1, 2, 1, 3, 0, 3]].reshape(-1, 2)).round().clip(0, size)
        corners = corners.astype(int).reshape(-1, 4, 2)
        return corners, np.stack([corners.min(1), corners.max(1)], 2).reshape(-1, 4)

    corners, boxes = outlines(np.array([(span.left, span.right, span.top, span.bottom) for span in spans]))
    placed = tuple(
        Span(span.text, left, max(right, left + 1), top, max(bottom, top + 1), span.confidence, tuple(map(tuple, own)))
        for span, (left, right, top, bottom), own in zip(spans, boxes.tolist(), corners.tolist())
    )
    if lattice is not None and lattice.boxes is not None:
        lattice = replace(lattice, boxes=outlines(lattice.boxes)[1])
    return replace(reading, words=placed[: len(reading.words)], chars=placed[len(reading.words) :], lattice=lattice)


def _span(letter: str, box: list[float], extent: tuple[int, int], confidence: float | None) -> Span:
    """In whole pixels or frames, and at least one each way that the source extends."""
    (left, right, top, bottom), (width, height) = map(round, box), extent
    left, top = min(left, width - 1), max(min(top, height - 1), 0)
    return Span(letter, left, max(right, left + 1), top, min(max(bottom, top + 1), height), confidence)


def _union(spans: list[Span], confidence: float | None) -> Span:
    text, left, right, top, bottom = zip(*((s.text, s.left, s.right, s.top, s.bottom) for s in spans))
    return Span("".join(text), min(left), max(right), min(top), max(bottom), confidence)
