"""How likely some letters are as a new stem: a mixture of a letter trigram and of templates, such as مCاCC."""

from typing import NamedTuple

import numpy as np

from hmmrec.lexicon.clitics.keys import ALPHABET, Table, letter_codes, word_keys

_IN_TEMPLATES = np.isin(np.arange(ALPHABET), letter_codes(["اويتمن"]))
_WAW = letter_codes(["و"])[0, 0]
_ROOT_LETTER = 1 / 12  # more than a letter's true share, which favours the long stems that the trigram underrates
_SMOOTHING = 30


class SpellingModel(NamedTuple):
    trigram: np.ndarray  # log P(letter | two letters)
    templates: Table  # their probabilities

    def probabilities(self, letters: np.ndarray) -> np.ndarray:
        keys, root_letters = _templates(letters)
        by_trigram = np.exp(self.trigram.ravel()[_trigrams(letters)].sum(axis=1, dtype=float))
        return (by_trigram + self.templates.get(keys) * _ROOT_LETTER**root_letters) / 2


def count_spellings(letters: np.ndarray) -> SpellingModel:
    """From a row of letter codes for each distinct stem."""
    counts = np.bincount(_trigrams(letters).ravel(), minlength=ALPHABET**3).reshape((ALPHABET,) * 3)
    counts[0, 0, 0] = 0
    trigram = np.full(ALPHABET, 1 / ALPHABET)
    for order in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
        trigram = smoothed(order, trigram, _SMOOTHING)
    trigram[0, 0, 0] = 1  # the padding after a stem's end
    keys, stems = Table.of_sums(_templates(letters)[0], np.ones(len(letters)))
    # One stem is left out, so that none is its own template.
    templates = Table(keys, np.maximum(stems - 1, 0) / max(len(letters), 1))
    return SpellingModel(np.log(trigram).astype(np.float32), templates)


def smoothed(counts: np.ndarray, prior: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * prior) / (counts.sum(axis=-1, keepdims=True) + weight)


def _trigrams(letters: np.ndarray) -> np.ndarray:
    padded = np.pad(letters, ((0, 0), (2, 0))).astype(np.int32)
    codes = (padded[:, :-2] * ALPHABET + padded[:, 1:-1]) * ALPHABET + padded[:, 2:]
    return codes * (padded[:, 1:-1] + padded[:, 2:] > 0)


def _templates(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    in_root = ~_IN_TEMPLATES[letters]
    in_root[:, 0] |= letters[:, 0] == _WAW
    return word_keys(np.where(in_root, np.uint8(ALPHABET), letters)), in_root.sum(axis=1)
