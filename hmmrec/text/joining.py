"""Which form a letter takes between its neighbours, in Arabic and the other cursive scripts of Unicode."""

import functools
from enum import IntEnum

import regex

from hmmrec.text.bidi import Direction


class Joining(IntEnum):
    """How a letter joins, in logical order."""

    NONE = 0
    BACK = 1  # only to the letter before, as dal does
    ALEF = 2
    BOTH = 3
    LAM = 4
    TRANSPARENT = 5  # marks: their neighbours join through them


class Link(IntEnum):
    """What connects two neighbouring letters."""

    APART = 0
    JOINED = 1
    LIGATURE = 2


_PATTERNS = {
    Joining.LAM: r"\p{Joining_Group=Lam}",
    Joining.ALEF: r"\p{Joining_Group=Alef}",
    Joining.BOTH: r"[\p{Joining_Type=D}\p{Joining_Type=C}]",
    Joining.BACK: r"\p{Joining_Type=R}",
    Joining.TRANSPARENT: r"\p{Joining_Type=T}",
}
FORM_NAMES = {
    (Link.APART, Link.APART): "isolated",
    (Link.APART, Link.JOINED): "initial",
    (Link.JOINED, Link.JOINED): "medial",
    (Link.JOINED, Link.APART): "final",
    (Link.APART, Link.LIGATURE): "initial-ligature",
    (Link.JOINED, Link.LIGATURE): "medial-ligature",
    (Link.LIGATURE, Link.APART): "final-ligature",
}


@functools.cache
def joining_of(letter: str) -> Joining:
    return next((kind for kind, pattern in _PATTERNS.items() if regex.match(pattern, letter)), Joining.NONE)


@functools.cache
def link_between(earlier: Joining, later: Joining, direction: Direction) -> Link:
    """The link between two letters that are scanned one after the other."""
    first, second = (earlier, later) if direction == "rtl" else (later, earlier)
    if first == Joining.LAM and second == Joining.ALEF:
        return Link.LIGATURE
    return Link.JOINED if first in (Joining.BOTH, Joining.LAM) and second != Joining.NONE else Link.APART


def form_name(before: Link, after: Link, direction: Direction) -> str:
    """The form of a letter with these links on its two sides, in scan order."""
    return FORM_NAMES[(before, after) if direction == "rtl" else (after, before)]


def forms_of(scanned: str, direction: Direction) -> list[str]:
    """The form of each letter of a line. Letters that never join, and marks, are isolated."""
    forms = ["isolated"] * len(scanned)
    solid = [(i, kind) for i, kind in enumerate(map(joining_of, scanned)) if kind != Joining.TRANSPARENT]
    before = Link.APART
    for (index, kind), (_, following) in zip(solid, [*solid[1:], (0, Joining.NONE)]):
        after = link_between(kind, following, direction)
        forms[index], before = form_name(before, after, direction), after
    return forms
