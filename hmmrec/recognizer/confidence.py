"""The probability that a word or letter of a reading is right: a logistic regression on what its lattice says."""

from typing import NamedTuple

import numpy as np

from hmmrec.lattice.words import NO_WORD, is_letter
from hmmrec.model.record import CUES, Model
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.text.units import MARGIN

_CERTAIN = 1e-4


class Cues(NamedTuple):
    """A row for each unit of a reading, in scan order and without the margins: about it, and about its word."""

    arcs: np.ndarray  # of the lattice of units
    rows: np.ndarray


def cues_of(line: LineLattice, model: Model) -> Cues:
    """The columns are `CUES`."""
    lattice, path, posteriors = line.lattice, line.path, line.posteriors
    inner, sizes, units = lattice.unit_arcs(path), lattice.first[path + 1] - lattice.first[path], lattice.units
    starts, labels, letters = np.cumsum(sizes) - sizes, units.label[inner], posteriors.letters[inner]
    sure, gaps = np.where(lattice.arcs.label[path] == NO_WORD, 1, posteriors.words[path]), letters[starts + sizes - 1]
    frames = np.maximum(units.frames[units.target[inner]] - units.frames[units.source[inner]], 1)
    fit = (units.visual[inner] / frames - units.visual[inner].sum() / frames.sum()) / line.options.lm_scale
    stretch = np.log(frames / model.visual.topology.lengths[labels])
    columns = {
        "one": 1,
        "word": _log_odds(sure),
        "word share": sure,
        "weakest letter": _log_odds(np.minimum.reduceat(letters, starts)),
        "weaker gap": _log_odds(np.minimum(gaps, np.append(1, gaps[:-1]))),
        "neighbours": (np.append(1, sure[:-1]) + np.append(sure[1:], 1)) / 2,
        "line": np.log(1.001 - letters.mean()),
        "length": np.log(sizes),
        "language": np.maximum(lattice.arcs.lm[path] / sizes, -10),
        "worst fit": np.maximum(np.minimum.reduceat(fit, starts), -3),
        "longest letter": np.maximum.reduceat(np.where(is_letter(labels), stretch - stretch.mean(), -1), starts),
    }
    rows = np.empty((len(path), len(CUES)))
    for number, name in enumerate(CUES[: len(columns)]):
        rows[:, number] = columns[name]
    rows = rows.repeat(sizes, axis=0)
    rows[:, -2], rows[:, -1] = _log_odds(letters), letters
    return Cues(inner[labels != MARGIN], rows[labels != MARGIN])


def confidences(cues: Cues, model: Model) -> np.ndarray:
    """For each unit: its word's confidence, and its own."""
    return 1 / (1 + np.exp(-cues.rows @ model.calibration.T))


def _log_odds(shares: np.ndarray) -> np.ndarray:
    return np.log((shares + _CERTAIN) / (1 - shares + _CERTAIN))
