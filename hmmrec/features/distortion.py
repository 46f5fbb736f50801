"""Random changes of hand, for copies of the training lines."""

import numpy as np

from hmmrec.features.blur import blur
from hmmrec.features.columns import Columns
from hmmrec.features.windows import COLUMNS_A_FRAME

# Standard deviations: of the logs of width and size, of the slant, of the course in rows, and of the pen's change.
D_WIDTH, D_SIZE, D_SLANT, D_COURSE, D_PEN = 0.17, 0.1, 0.17, 1.0, 0.3
WAVE = 8
AMOUNT = 1.0


def distort_columns(columns: Columns, random: np.random.Generator) -> Columns:
    """Vary the width, size, slant and course of the writing, both for the whole line and from letter to letter."""
    count = len(columns.x)

    def wobble(length: int) -> np.ndarray:
        knots = np.arange(length) / (2 * WAVE * COLUMNS_A_FRAME) + random.random()
        local = np.interp(knots, np.arange(int(knots[-1]) + 2), random.standard_normal(int(knots[-1]) + 2))
        return AMOUNT * np.clip(0.7 * random.standard_normal() + 0.85 * local, -2.5, 2.5)

    places = np.cumsum(np.exp(D_WIDTH * wobble(2 * count))) - 1
    places = places[: np.searchsorted(places, count) // COLUMNS_A_FRAME * COLUMNS_A_FRAME]
    x, y, dx, dy = (np.interp(places, np.arange(count), values) for values in columns)
    size = np.exp(D_SIZE * wobble(len(x)))
    return Columns(x, y + D_COURSE * dy * wobble(len(x)), size * (dx + D_SLANT * dy * wobble(len(x))), size * dy)


def distort_strokes(line: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Make the pen thinner or thicker."""
    amount = np.float32(np.clip(D_PEN * random.standard_normal(), -0.6, 1))
    if amount < 0:
        return line * np.maximum(1 + 2.5 * amount * (1 - line), 0)
    return line + amount * (np.minimum(2.5 * blur(line, 1.0, 0.7), 1) - line)
