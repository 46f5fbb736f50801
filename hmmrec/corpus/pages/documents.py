"""Parsing a page's XML, which never reaches outside its own bytes."""

import math
import re
from typing import Any

import numpy as np
from lxml import etree

from hmmrec.corpus.pages.members import Member
from hmmrec.corpus.pages.records import Form
from hmmrec.errors import HmmrecError

_MOST_BYTES, _MOST_POINTS, _FARTHEST = 100 << 20, 50_000, 1e7
_FORMS: dict[str, Form] = {"PcGts": "page", "alto": "alto"}


def parse(member: Member) -> Any:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(member.read(_MOST_BYTES), parser)
    except etree.XMLSyntaxError as error:
        raise HmmrecError(f"{member}:{error.lineno or 1}: not well-formed XML: {error.msg}") from error
    if (declarations := root.getroottree().docinfo.internalDTD) is not None and declarations.entities():
        raise HmmrecError(f"{member}:1: declares XML entities, which are not read")
    return root


def form_of(root: Any) -> Form | None:
    return _FORMS.get(name_of(root))


def name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def numbers_in(text: str | None) -> list[float]:
    """Raises ValueError."""
    numbers = [float(part) for part in re.split(r"[\s,()]+", text or "", maxsplit=2 * _MOST_POINTS + 1) if part]
    if not all(math.isfinite(number) and abs(number) < _FARTHEST for number in numbers):
        raise ValueError("a number is out of range")
    return numbers


def points_in(text: str | None) -> np.ndarray:
    return np.reshape(numbers_in(text), (-1, 2))


def size_of(element: Any, width: str, height: str) -> tuple[float, float] | None:
    numbers = numbers_in(f"{element.get(width, '')} {element.get(height, '')}")
    return (numbers[0], numbers[1]) if len(numbers) == 2 and min(numbers) > 0 else None


NO_POINTS = np.zeros((0, 2))
BAD_POINTS = f"its coordinates are not pairs of numbers, or more than {_MOST_POINTS} of them"
