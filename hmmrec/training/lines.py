"""Transcribed lines, made ready for training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from hmmrec.corpus.transcripts import transcript_fault
from hmmrec.corpus.utterance import Skipped, Utterance
from hmmrec.text.glosses import Glosses
from hmmrec.text.normalisation import Normalisation

_HELD_OUT_SHARE, _HELD_OUT_LETTERS, _FEWEST_LINES = 0.1, 10_000, 20
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Transcribed:
    utterance: Utterance
    text: str  # normalised, in logical order
    letters: int  # with the gaps; a gloss counts as one


def transcribed(
    utterances: Sequence[Utterance], normalise: Normalisation, signs: bool, skipped: Skipped
) -> list[Transcribed]:
    """The lines that have a usable transcript, by writer and id, so that the corpus's order does not matter."""
    lines = []
    for utterance in utterances:
        text = normalise(utterance.text)
        if fault := transcript_fault(utterance, text, signs):
            skipped.add(utterance, fault)
        else:
            lines.append(Transcribed(utterance, text, len(Glosses().letters_of(text) if signs else text)))
    return sorted(lines, key=lambda line: (line.utterance.writer, line.utterance.id))


def letters_in(lines: Sequence[Transcribed]) -> int:
    return sum(line.letters for line in lines)


def evenly(items: Sequence[Item], count: float) -> list[Item]:
    count = min(len(items), math.ceil(count))
    return [items[index] for index in ((np.arange(count) + 0.5) * len(items) / max(count, 1)).astype(int)]


def sample(lines: Sequence[Transcribed], letters: int) -> list[Transcribed]:
    """Lines from all over the corpus with about that many letters."""
    return evenly(lines, len(lines) * letters / max(letters_in(lines), 1))


def hold_out(lines: list[Transcribed]) -> tuple[list[Transcribed], list[Transcribed]]:
    """Lines to train on and lines to tune on. Of many writers, whole ones are held out, as new pages will be."""
    if len(lines) < _FEWEST_LINES:
        return lines, []
    share = min(_HELD_OUT_SHARE, _HELD_OUT_LETTERS / letters_in(lines))
    writers = sorted({line.utterance.writer for line in lines})
    chosen = set(evenly(writers, share * len(writers)))
    held = [line for line in lines if line.utterance.writer in chosen]
    if share * len(writers) < 5 or not 0.5 < len(held) / (share * len(lines)) < 2:
        held = evenly(lines, share * len(lines))
    names = {line.utterance.id for line in held}
    return [line for line in lines if line.utterance.id not in names], held
