"""A kernel that parses the n-gram lines of an ARPA file, a block of bytes at a time."""

import math
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, int64, kernel
from hmmrec.lm.word_hashes import FIRST_DIGEST, digested, hash_of

FINE, WRONG_FIELDS, NOT_A_NUMBER, OUT_OF_RANGE = range(4)
_TAB, _NEWLINE, _SPACE, _BACKSLASH, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n \\+-.0e"
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)
_LN10 = math.log(10)


class Rows(NamedTuple):
    """For each line: where its first token starts and ends, its tokens' hashes, and its two natural logarithms."""

    spans: np.ndarray
    hashes: np.ndarray
    logarithms: np.ndarray


def new_rows(count: int, order: int) -> Rows:
    return Rows(np.empty((count, 2), np.int64), np.empty((count, order), np.int64), np.empty((count, 2), np.float32))


@kernel
def parse_lines(text: np.ndarray, place: int, rows: Rows) -> tuple[int, int, int, int]:
    """Goes on until the rows are full or the text ends, or a line starts with a backslash or is faulty.

    The text must end with a newline. Returns where it stopped, the lines passed, the rows filled and the fault.
    """
    lines = filled = 0
    while place < len(text) and filled < len(rows.spans):
        at = _skip_blanks(text, place)
        if text[at] == _BACKSLASH:
            break
        if text[at] != _NEWLINE:
            at, fault = _parse_line(text, at, rows, filled)
            if fault != FINE:
                return place, lines, filled, fault
            filled += 1
        place, lines = at + 1, lines + 1
    return place, lines, filled, FINE


@inline
def _parse_line(text: np.ndarray, at: int, rows: Rows, row: int) -> tuple[int, int]:
    at, probability = _number(text, at)
    for column in range(rows.hashes.shape[1]):
        start = at = _skip_blanks(text, at)
        digest = FIRST_DIGEST
        while not _ends_field(text[np.uint64(at)]):
            digest = digested(digest, text[np.uint64(at)])
            at += 1
        if at == start:
            return at, WRONG_FIELDS
        rows.hashes[row, column] = hash_of(digest)
        if column == 0:
            rows.spans[row, 0], rows.spans[row, 1] = start, at
    at, backoff = _skip_blanks(text, at), 0.0
    if text[at] != _NEWLINE:
        at, backoff = _number(text, at)
        at = _skip_blanks(text, at)
    if text[at] != _NEWLINE:
        return at, WRONG_FIELDS
    if np.isnan(probability) or np.isnan(backoff):
        return at, NOT_A_NUMBER
    rows.logarithms[row, 0] = max(min(probability, 0.0), -99.0) * _LN10
    rows.logarithms[row, 1] = max(backoff, -99.0) * _LN10
    return at, FINE if probability < 1e-3 and backoff < 1e3 else OUT_OF_RANGE  # IRSTLM rounds some to just above one


@inline
def _number(text: np.ndarray, at: int) -> tuple[int, float]:
    """The end of a field, and its value or NaN."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    start = at + (text[at] == _MINUS or text[at] == _PLUS)
    at, value = _digits(text, start, 0.0)
    sound, power = at > start, 0.0
    if text[at] == _POINT:
        point = at + 1
        at, value = _digits(text, point, value)
        sound, power = sound or at > point, float(point - at)
    if sound and text[at] | 32 == _E:
        negative = text[at + 1] == _MINUS
        first = at + 1 + (negative or text[at + 1] == _PLUS)
        at, exponent = _digits(text, first, 0.0)
        sound, power = at > first, power - exponent if negative else power + exponent
    if sound and _ends_field(text[at]):
        return at, sign * value * _POWERS_OF_TEN[int64(min(max(power, -300.0), 300.0)) + 300]
    at, infinite = start, True
    while not _ends_field(text[at]):
        infinite = infinite and at - start < 8 and text[at] | 32 == _INFINITY[at - start]
        at += 1
    return at, sign * np.inf if infinite and (at - start == 3 or at - start == 8) else np.nan


@inline
def _digits(text: np.ndarray, at: int, value: float) -> tuple[int, float]:
    while _ZERO <= text[np.uint64(at)] <= _ZERO + 9:
        value = 10 * value + (text[np.uint64(at)] - _ZERO)
        at += 1
    return at, value


@inline
def _skip_blanks(text: np.ndarray, at: int) -> int:
    while text[np.uint64(at)] == _SPACE or text[np.uint64(at)] == _TAB:
        at += 1
    return at


@inline
def _ends_field(byte: int) -> bool:
    return byte <= _SPACE and ((byte == _SPACE) | (byte == _TAB) | (byte == _NEWLINE))
