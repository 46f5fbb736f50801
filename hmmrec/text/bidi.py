"""Logical order and scan order.

A line is scanned in its base direction, so the two orders differ only in *backward runs*: digits and Latin
inside Arabic, or Arabic inside Latin. Marks follow their base in both. A bracket in a backward run is replaced by
its mirror image, so that one scan letter always has one shape.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from unicodedata import bidirectional, mirrored

import regex
from bidi import get_display

Direction = Literal["ltr", "rtl"]
LETTER_RUN, DIGIT_RUN = 1, 2

_BASE = {"ltr": "L", "rtl": "R"}
_RUN_KINDS = {
    "ltr": {"R": LETTER_RUN, "AL": LETTER_RUN},
    "rtl": {"L": LETTER_RUN, "EN": DIGIT_RUN, "AN": DIGIT_RUN},
}
_MAY_RUN_BACKWARD = {
    "ltr": regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]"),
    "rtl": regex.compile(r"[\p{Bidi_Class=L}\p{Bidi_Class=EN}\p{Bidi_Class=AN}]"),
}
_CLUSTER = regex.compile(r".\p{Bidi_Class=NSM}*", regex.DOTALL)
_ARABIC_LETTER_MARK = "\u061c"


@dataclass(frozen=True)
class Reordered:
    """A text in another order; `text[i]` came from position `source[i]`."""

    text: str
    source: list[int]


def main_direction(texts: Iterable[str], default: Direction = "ltr") -> Direction:
    """The direction of most of the letters, or `default` if there are none."""
    counts = Counter[str]()
    for text in texts:
        counts.update(text)
    lean = {"R": 1, "AL": 1, "L": -1}
    balance = sum(lean.get(bidirectional(letter), 0) * n for letter, n in counts.items())
    return "rtl" if balance > 0 else "ltr" if balance < 0 else default


def to_scan_order(text: str, direction: Direction) -> Reordered:
    """Reverse the backward runs, as the Unicode bidirectional algorithm finds them."""
    if not _MAY_RUN_BACKWARD[direction].search(text):
        return Reordered(text, list(range(len(text))))
    levels, base = _levels(text, direction), int(direction == "rtl")
    clusters = [range(*match.span()) for match in _CLUSTER.finditer(text)]
    for level in range(max(levels), base, -1):
        runs = [(deep, list(run)) for deep, run in groupby(clusters, lambda c: levels[c[0]] >= level)]  # noqa: B023
        clusters = [cluster for deep, run in runs for cluster in (run[::-1] if deep else run)]
    source = [index for cluster in clusters for index in cluster]
    return Reordered("".join(_mirror(text[i]) if levels[i] % 2 != base else text[i] for i in source), source)


def to_logical_order(scanned: str, direction: Direction) -> Reordered:
    """A text that scans as `scanned`.

    Several may. The one read off the line from left to right keeps "ISO 9000" together, so it is tried first.
    """
    if direction == "rtl" and _MAY_RUN_BACKWARD[direction].search(scanned):
        shown = _flipped(Reordered(scanned, list(range(len(scanned)))))
        again = to_scan_order(shown.text, direction)
        candidate = _flipped(Reordered(again.text, [shown.source[i] for i in again.source]))
        if to_scan_order(candidate.text, direction).text == scanned:
            return candidate
    return to_scan_order(scanned, direction)


def from_left_to_right(scanned: str, direction: Direction) -> str:
    """The glyphs of a scanned line as they stand on the page."""
    return _flipped(Reordered(scanned, list(range(len(scanned))))).text if direction == "rtl" else scanned


def token_in_scan_order(spelling: str, direction: Direction) -> str:
    """One token as it scans inside a line."""
    if not _MAY_RUN_BACKWARD[direction].search(spelling):
        return spelling
    if direction == "ltr":
        return to_scan_order(spelling, direction).text
    return to_scan_order(_ARABIC_LETTER_MARK + spelling, direction).text[1:]


def run_kind(spelling: str, direction: Direction) -> int:
    """LETTER_RUN or DIGIT_RUN for a token that lies wholly in a backward run, else 0."""
    classes = set(map(bidirectional, spelling))
    if classes & ({"R", "AL"} if direction == "rtl" else {"L"}):
        return 0
    return min((_RUN_KINDS[direction][name] for name in classes & _RUN_KINDS[direction].keys()), default=0)


def bridged_runs(spelling: str) -> int:
    """The kinds of run, as a bit mask, that go on across this token if more of the run follows."""
    classes = set(map(bidirectional, spelling))
    if classes & {"L", "R", "AL", "EN", "AN"}:
        return 0
    return LETTER_RUN | DIGIT_RUN if len(spelling) == 1 and classes == {"CS"} else LETTER_RUN


def _levels(text: str, direction: Direction) -> list[int]:
    # python-bidi gives its resolved levels only in the debugging form, one for each UTF-8 byte.
    report = str(get_display(text, base_dir=_BASE[direction], debug=True))
    by_byte = regex.findall(r"\d+", report[report.rindex("levels:") : report.rindex("paragraphs:")])
    return [int(level) for level, byte in zip(by_byte, text.encode()) if byte & 0xC0 != 0x80]


def _mirror(letter: str) -> str:
    return str(get_display(letter, base_dir="R")) if mirrored(letter) else letter


def _flipped(line: Reordered) -> Reordered:
    order = [i for match in reversed(list(_CLUSTER.finditer(line.text))) for i in range(*match.span())]
    return Reordered("".join(_mirror(line.text[i]) for i in order), [line.source[i] for i in order])
