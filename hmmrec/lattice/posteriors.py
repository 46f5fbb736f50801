"""How sure a lattice is of each word and letter, and the path with the fewest expected errors."""

from dataclasses import dataclass

import numpy as np

from hmmrec.lattice.paths import expectation
from hmmrec.lattice.words import NO_WORD, WordLattice

_EVEN = 0.5  # a letter or word that is less likely than this is better left out
_WORDS = 3  # letters that a word is worth beside its own


@dataclass(frozen=True)
class Posteriors:
    """`words` and `letters` add up all the arcs that say the same at an arc's middle frame."""

    arcs: np.ndarray
    words: np.ndarray  # for each arc of words
    letters: np.ndarray  # for each arc of units


def posteriors_of(lattice: WordLattice, scores: np.ndarray, letter_of_unit: np.ndarray) -> Posteriors:
    arcs, units = expectation(lattice.arcs, scores).posteriors, lattice.units
    by_unit = np.bincount(lattice.inner, arcs.repeat(np.diff(lattice.first)), len(units.label))
    return Posteriors(
        arcs,
        _agreeing(lattice.arcs.label, *lattice.spans, arcs),
        _agreeing(letter_of_unit[units.label], units.frames[units.source], units.frames[units.target], by_unit),
    )


def gains(lattice: WordLattice, posteriors: Posteriors) -> np.ndarray:
    """The path with the most has the least Bayes risk, if what the truth has at its middle frame counts as right."""
    letters = np.add.reduceat(posteriors.letters[lattice.inner] - _EVEN, lattice.first[:-1])
    words = (posteriors.words - _EVEN) * (lattice.arcs.label != NO_WORD)
    return letters + _WORDS * words + 1e-3 * posteriors.arcs  # of equal texts, the likeliest


def _agreeing(labels: np.ndarray, starts: np.ndarray, ends: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
    # Each label gets its own stretch of one time axis, along which the posterior rises and falls.
    base = labels.astype(np.int64) * (int(ends.max()) + 1)
    times = np.concatenate([base + starts, base + ends])
    order = np.argsort(times)
    levels = np.cumsum(np.concatenate([posteriors, -posteriors])[order])
    return levels[np.searchsorted(times[order], base + (starts + ends) // 2, "right") - 1].clip(0, 1)
