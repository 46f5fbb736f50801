"""Transcribed lines, made ready for training."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.corpus.transcripts import transcript_fault
from hmmrec.corpus.utterance import Skipped, Utterance
from hmmrec.spool import Spool
from hmmrec.text.glosses import Glosses
from hmmrec.text.normalisation import Normalisation

_HELD_OUT_SHARE, _HELD_OUT_LETTERS, _FEWEST_LINES = 0.1, 10_000, 20


class Transcribed(NamedTuple):
    utterance: Utterance
    text: str  # normalised, in logical order
    letters: int  # with the gaps; a gloss counts as one


class Lines(Spool[Transcribed]):
    @property
    def letters(self) -> int:
        return sum(self.weights)

    @staticmethod
    def weight_of(item: Transcribed) -> int:
        return item.letters


def transcribed(utterances: Iterable[Utterance], normalise: Normalisation, signs: bool, skipped: Skipped) -> Lines:
    """The lines that have a usable transcript, by writer and id, so that the corpus's order does not matter."""
    keys = []

    def usable() -> Iterator[Transcribed]:
        for utterance in utterances:
            text = normalise(utterance.text)
            if fault := transcript_fault(utterance, text, signs):
                skipped.add(utterance, fault)
            else:
                keys.append(f"{utterance.writer}\0{utterance.id}")
                yield Transcribed(utterance, text, len(Glosses().letters_of(text) if signs else text))

    return Lines(usable()).take(np.argsort(np.array(keys, object), kind="stable"))


def evenly[Item](items: Sequence[Item], count: float) -> list[Item]:
    return [items[index] for index in _even_places(len(items), count)]


def sample(lines: Lines, letters: int) -> Lines:
    """Lines from all over the corpus with about that many letters."""
    return lines.take(_even_places(len(lines), len(lines) * letters / max(lines.letters, 1)))


def hold_out(lines: Lines) -> tuple[Lines, Lines]:
    """Lines to train on and lines to tune on. Of many writers, whole ones are held out, as new pages will be."""
    if len(lines) < _FEWEST_LINES:
        return lines, lines[:0]
    share, numbers = min(_HELD_OUT_SHARE, _HELD_OUT_LETTERS / lines.letters), dict[str, int]()
    writers = np.fromiter((numbers.setdefault(line.utterance.writer, len(numbers)) for line in lines), int)
    held = np.flatnonzero(np.isin(writers, _even_places(len(numbers), share * len(numbers))))
    if share * len(numbers) < 5 or not 0.5 < len(held) / (share * len(lines)) < 2:
        held = _even_places(len(lines), share * len(lines))
    return lines.take(np.delete(np.arange(len(lines)), held)), lines.take(held)


def _even_places(length: int, count: float) -> np.ndarray:
    count = min(length, math.ceil(count))
    return ((np.arange(count) + 0.5) * length / max(count, 1)).astype(int)
