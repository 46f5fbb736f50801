"""What a word's neighbours say about its clitics: after في, say, no word starts with a preposition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.lexicon.clitics.features import keyed, numbered
from hmmrec.lexicon.clitics.grammar import PATTERNS
from hmmrec.lexicon.clitics.keys import Table, last_letters, letter_codes, mixed, word_keys
from hmmrec.lexicon.clitics.stems import FRAMES

_FIRST_PROCLITIC = numbered(pattern.proclitics[:1] for pattern in PATTERNS)
_FIRST_PLACE = 100  # after those of the features of a word
_SMOOTHING = 3.0
_RAW_WEIGHT = 0.25  # the features overlap, so each one's ratio counts only in part


class Cues(NamedTuple):
    """What words show to their neighbours. The empty word stands for a line's end, and for all that is not Arabic."""

    word: np.ndarray
    start: np.ndarray
    end: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str]) -> Cues:
        codes = letter_codes(words)
        return cls(word_keys(codes), mixed(codes[:, 0], codes[:, 1]), last_letters(codes))

    def at(self, places: np.ndarray) -> Cues:
        return Cues(*(column[places] for column in self))


def context_features(before: Cues, after: Cues, pattern: np.ndarray, word_key: np.ndarray) -> list[np.ndarray]:
    own = mixed(word_key, pattern)
    lexical = [(own, before.word), (own, after.word), (own, before.start), (own, after.start)]
    return keyed([*_general(before, after, pattern), *lexical], _FIRST_PLACE)


def count_contexts(cues: Cues, patterns: np.ndarray, text: np.ndarray) -> Table:
    """Weights from raw text, a row of word numbers: log P(clitics | neighbour) / P(clitics), for common neighbours."""
    places = np.flatnonzero(cues.end[text[1:-1]]) + 1
    before, after = cues.at(text[places - 1]), cues.at(text[places + 1])
    keys, weights = [], []
    for place, (cue, kind) in enumerate(_general(before, after, patterns[text[places]]), _FIRST_PLACE):
        seen = np.bincount(kind)
        distinct, counts = Table.of_sums(cue, np.eye(len(seen), dtype=np.float32)[kind])
        totals = counts[:-1].sum(axis=1, keepdims=True)
        ratios = np.log((counts[:-1] + _SMOOTHING) / (totals * seen / max(len(kind), 1) + _SMOOTHING))
        cue_at, kind_at = np.nonzero(np.abs(ratios) > 0.2)
        keys.append(mixed(np.full(len(cue_at), place), distinct[cue_at], kind_at))
        weights.append(_RAW_WEIGHT * ratios[cue_at, kind_at])
    return Table.of_sums(np.concatenate(keys), np.concatenate(weights))


def _general(before: Cues, after: Cues, pattern: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    opening, frame = _FIRST_PROCLITIC[pattern], FRAMES[pattern]
    return [(before.word, opening), (before.end, opening), (after.word, frame), (after.start, frame)]
