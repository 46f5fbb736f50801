"""The record of one text line, and the account of lines that were left out."""

import logging
from dataclasses import dataclass, field
from pathlib import Path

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


@dataclass
class Skipped:
    """Names each line that is left out, once, and counts them."""

    reasons: dict[str, str] = field(default_factory=dict)  # by origin

    def add(self, utterance: Utterance, reason: object) -> None:
        if utterance.origin not in self.reasons:
            self.reasons[utterance.origin] = str(reason)
            log.warning("%s: skipped %s: %s", utterance.origin, utterance.id, reason)

    def summarise(self, total: int) -> None:
        if self.reasons:
            log.warning("skipped %d of %d lines", len(self.reasons), total)
