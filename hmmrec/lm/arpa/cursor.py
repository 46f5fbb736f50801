"""A place in an ARPA file, which knows its line so that every error can name it."""

import re
from collections.abc import Iterator

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, check_text, read_blocks
from hmmrec.lm.arpa.lines import FINE, NOT_A_NUMBER, OUT_OF_RANGE, Rows, new_rows, parse_lines

_ROWS_AT_A_TIME = 4096
_FIELD = re.compile(r"[^ \t]+")
_NUMBER = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity)", re.IGNORECASE)


class Cursor:
    def __init__(self, path: PathLike) -> None:
        self.path, self.blocks = path, read_blocks(path)
        self.block, self.place, self.lines_passed = b"", 0, 0

    def error(self, message: str) -> HmmrecError:
        """About the line that was read last."""
        return HmmrecError(f"{self.path}:{self.lines_passed}: {message}")

    def peek(self) -> bytes:
        """The next few bytes."""
        return self.block[self.place : self.place + 100] if self._has_more() else b""

    def line(self) -> str | None:
        """The next line that is not blank."""
        while self._has_more():
            start, self.place = self.place, self.block.index(b"\n", self.place) + 1
            self.lines_passed += 1
            text = self.block[start : self.place].decode(errors="surrogateescape").strip(" \t\n")
            if check_text(text, self.path, self.lines_passed):
                return text
        return None

    def fields_at(self, place: int) -> list[str]:
        """Goes back to the line at this place of the block, and reads it."""
        start = self.block.rfind(b"\n", 0, place) + 1
        self.lines_passed -= self.block.count(b"\n", start, self.place)
        self.place = start
        return _FIELD.findall(self.line() or "")

    def ngrams(self, order: int) -> Iterator[Rows]:
        """The lines up to the next heading, in batches. Each lasts until the next, and its spans index `block`."""
        rows = new_rows(_ROWS_AT_A_TIME, order)
        while self._has_more():
            self.place, lines, filled, fault = parse_lines(np.frombuffer(self.block, np.uint8), self.place, rows)
            self.lines_passed += lines
            yield Rows(*(column[:filled] for column in rows))
            if fault != FINE:
                raise self.error(_describe(fault, self.fields_at(self.place), order))
            if not lines:
                return

    def finish(self) -> None:
        """A zipped file's checksum is at its very end."""
        for _ in self.blocks:
            pass

    def _has_more(self) -> bool:
        if self.place == len(self.block):
            self.block, self.place = next(self.blocks, b""), 0
        return bool(self.block)


def _describe(fault: int, fields: list[str], order: int) -> str:
    if fault == NOT_A_NUMBER:
        if not _NUMBER.fullmatch(fields[0]):
            return f"a log probability must be a number, not {fields[0][:40]!r}"
        return f"a back-off weight must be a number, not {fields[-1][:40]!r}"
    if fault == OUT_OF_RANGE:
        return "a log probability must be no greater than 0, and a back-off weight finite"
    return f"expected a log probability, {order} token{'s' * (order > 1)} and perhaps a back-off weight"
