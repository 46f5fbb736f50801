"""Fitting the confidences to how often dev's words and letters are right."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from hmmrec.model.record import CUES, Model, uncalibrated
from hmmrec.recognizer.confidence import cues_of
from hmmrec.recognizer.line_lattice import LineLattice

Examples = tuple[np.ndarray, np.ndarray]  # rows of cues, and whether each was right
_PRIOR_EXAMPLES = 3.0  # what the uncalibrated weights are worth


def examples_of(line: LineLattice, model: Model, truth: str, ignore: str) -> tuple[Examples, Examples]:
    """Of the line's words and of its letters. A word's cues are its first letter's, less those about that letter."""
    cues = cues_of(line, model)
    logical = line.inventory.text_of(line.lattice.units.label[cues.arcs].tolist())
    kept = [(letter, place) for letter, place in zip(logical.text, logical.source) if letter not in ignore]
    text, rows = "".join(letter for letter, _ in kept), cues.rows[[place for _, place in kept]]
    written = np.array([letter != " " for letter in text], bool)
    word_rows = rows[written & ~np.append(False, written[:-1])[: len(written)]]
    word_rows[:, CUES.index("letter") :] = 0
    return (word_rows, _right(truth.split(), text.split())), (rows[written], _right(truth, text)[written])


def calibrate(examples: Sequence[tuple[Examples, Examples]]) -> np.ndarray:
    """The weights of the cues for words and for letters."""
    pooled = ([np.concatenate(part) for part in zip(*level)] for level in zip(*examples))
    return np.array([_regress(rows, right, prior) for (rows, right), prior in zip(pooled, uncalibrated())])


def _right(truth: Sequence[str], read: Sequence[str]) -> np.ndarray:
    right = np.zeros(len(read), bool)
    for block in Levenshtein.editops(truth, read).as_matching_blocks():
        right[block.b : block.b + block.size] = True
    return right


def _regress(rows: np.ndarray, right: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method, drawn toward `prior` so that a dev set with few errors does no harm."""
    pull, weights = _PRIOR_EXAMPLES * (0.05 + (rows.var(0) if len(rows) else 0 * prior)), prior
    curvature = rows.T @ rows / 4 + np.diag(pull)  # a bound on the true one, under which every step gains
    for _ in range(500):
        misses = right - 1 / (1 + np.exp(-rows @ weights))
        weights = weights + np.linalg.solve(curvature, rows.T @ misses - pull * (weights - prior))
    return weights
