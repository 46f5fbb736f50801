"""What a model keeps for its confidences: the weights of some cues, and how often its transcripts had each word."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

# See recognizer.confidence. The last two concern one letter, the others its word.
CUES = (
    *("one", "word", "word share", "weakest letter", "weaker gap", "neighbours", "line", "length", "language"),
    *("worst fit", "longest letter", "frequency", "not only letters", "last"),
    *("letter", "letter share"),
)


def uncalibrated() -> np.ndarray:
    """The weights, for words and for letters, that only soften the lattice's posteriors."""
    weights = np.zeros((2, len(CUES)))
    weights[:, 0], weights[0, CUES.index("word")], weights[1, CUES.index("letter")] = -0.5, 0.5, 0.5
    return weights


@dataclass(frozen=True)
class Calibration:
    weights: np.ndarray = field(default_factory=uncalibrated)
    words: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # their CRC-32s, in order
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    def with_words(self, texts: Iterable[str]) -> Calibration:
        """With the words of these texts counted too; a word keeps the larger of its two counts."""
        new, counts = np.unique(_keys(word for text in texts for word in text.split()), return_counts=True)
        words, places = np.unique(np.append(self.words, new), return_inverse=True)
        np.maximum.at(largest := np.zeros_like(words), places, np.append(self.counts, counts))
        return Calibration(self.weights, words, largest)

    def counts_of(self, words: Sequence[str]) -> np.ndarray:
        if not len(self.words):
            return np.zeros(len(words))
        places = np.searchsorted(self.words, keys := _keys(words)).clip(max=len(self.words) - 1)
        return self.counts[places] * (self.words[places] == keys)


def _keys(words: Iterable[str]) -> np.ndarray:
    return np.fromiter((zlib.crc32(word.encode()) for word in words), np.int64)
