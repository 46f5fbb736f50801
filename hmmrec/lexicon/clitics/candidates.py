"""The analyses of many words, as arrays with a row for each analysis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.lexicon.clitics.analyses import Analysis, analyses
from hmmrec.lexicon.clitics.keys import ALPHABET, letter_codes, word_keys


def _folding(variants: str, standard: str) -> np.ndarray:
    codes = np.arange(ALPHABET, dtype=np.uint8)
    codes[letter_codes([variants])[0]] = letter_codes([standard])[0]
    return codes


# A stem is the same stem before a pronoun (جهة, جهتها; أبناء, أبنائه), and with or without hamza on its alef.
_FOLDED = _folding("أإآةىؤئ", "اااتيءء")


class Candidates(NamedTuple):
    starts: np.ndarray  # each word's first row, and then the number of rows
    word: np.ndarray  # the number of a row's word
    word_key: np.ndarray
    pattern: np.ndarray
    listed: np.ndarray
    letters: np.ndarray  # the stem's, as written
    folded: np.ndarray
    stem_key: np.ndarray


def candidates_of(words: Sequence[str], options: Sequence[list[Analysis]] | None = None) -> Candidates:
    """For one bare word or more. `options` are their analyses, if those are at hand."""
    sizes, patterns, stems, listed = [], [], [], []
    for found in options or map(analyses, words):
        sizes.append(len(found))
        for analysis in found:
            patterns.append(analysis.pattern)
            stems.append(analysis.stem)
            listed.append(analysis.listed)
    word, letters = np.repeat(np.arange(len(words)), sizes), letter_codes(stems)
    folded = _FOLDED[letters]
    keys = word_keys(letter_codes(words))[word]
    starts = np.cumsum([0, *sizes])
    return Candidates(starts, word, keys, np.array(patterns), np.array(listed), letters, folded, word_keys(folded))


def best_rows(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The first row with the highest score, in each group of rows."""
    rows = np.flatnonzero(below_best(scores, starts) == 0)
    return rows[np.searchsorted(rows, starts[:-1])]


def below_best(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return scores - np.repeat(np.maximum.reduceat(scores, starts[:-1]), np.diff(starts))


def log_posteriors(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    scores = below_best(scores, starts)
    return scores - np.repeat(np.log(np.add.reduceat(np.exp(scores), starts[:-1])), np.diff(starts))


def rows_of(starts: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of these words, one word after another, and where each word's start among them."""
    sizes = starts[words + 1] - starts[words]
    new_starts = np.concatenate([[0], np.cumsum(sizes)])
    return np.arange(new_starts[-1]) + np.repeat(starts[words] - new_starts[:-1], sizes), new_starts
