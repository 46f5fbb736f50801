"""The record of one text line, and the account of lines that were left out."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hmmrec.errors import HmmrecError, LineError

if TYPE_CHECKING:  # the dataclass would set off a lazy import
    from hmmrec.corpus.pages.cut import Cut

log = logging.getLogger(__name__)
MAX_LETTERS = 2000


@dataclass(frozen=True, slots=True)
class Utterance:
    id: str
    path: Path
    writer: str = ""
    text: str = ""
    origin: str = ""  # file:line, for messages
    fault: str = ""  # why its transcript could not be read, if so
    region: str = ""  # neighbouring lines of one region are running text
    cut: Cut | None = None  # where it lies on its page, if `path` is a page's

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times faster than a frozen dataclass's own way, which matters in a spool."""
        return Utterance, (self.id, self.path, self.writer, self.text, self.origin, self.fault, self.region, self.cut)

    @property
    def source(self) -> Path | Cut:
        """What a recognizer reads."""
        return self.cut or self.path

    @property
    def key(self) -> str:
        """Several lines of XML may share an origin."""
        return f"{self.origin} {self.id}"


@dataclass
class Skipped:
    """Names each line that is left out, once, and counts them."""

    reasons: dict[str, str] = field(default_factory=dict)  # by key

    def add(self, utterance: Utterance, reason: object) -> None:
        if utterance.key not in self.reasons:
            self.reasons[utterance.key] = str(reason)
            log.warning(
                "%s: skipped %s: %s", utterance.origin, utterance.id, str(reason).removeprefix(f"{utterance.origin}: ")
            )

    def summarise(self, total: int) -> None:
        if self.reasons:
            log.warning("skipped %d of %d lines", len(self.reasons), total)


def passed_on[Result](
    lines: Sequence[Utterance], outcomes: Iterable[Result | LineError], verb: str
) -> Iterator[Result | LineError]:
    """The outcomes. Lines that failed are named, and it is an error if there are only those."""
    skipped, failures = Skipped(), 0
    for outcome, line in zip(outcomes, lines):
        if isinstance(outcome, LineError):
            if len(lines) == 1:
                raise HmmrecError(f"{line.origin}: {str(outcome).removeprefix(f'{line.origin}: ')}")
            skipped.add(line, outcome)
            if (failures := failures + 1) == len(lines):
                raise HmmrecError(f"none of the {len(lines)} lines could be {verb}")
        yield outcome
    skipped.summarise(len(lines))


def successes[Result](
    lines: Sequence[Utterance], outcomes: Iterable[Result | LineError], verb: str
) -> Iterator[tuple[Utterance, Result]]:
    """The lines that worked, likewise."""
    return ((line, own) for own, line in zip(passed_on(lines, outcomes, verb), lines) if not isinstance(own, LineError))


def check_not_input(output: Path | None, lines: Sequence[Utterance], *others: Path | None) -> None:
    if output is None or not output.is_file():
        return
    named = chain.from_iterable(map(_files_of, lines))
    if any(path and os.path.isfile(path) and output.samefile(path) for path in chain(named, others)):
        raise HmmrecError(f"{output} is an input, and inputs are never changed")


def _files_of(line: Utterance) -> list[str | Path]:
    transcript = [line.path.with_suffix(".gt.txt")] if line.path.name else []
    return [re.sub(r":\d+$", "", line.origin), line.path, *transcript]
