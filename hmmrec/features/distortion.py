"""Random changes of hand or of signer, for copies of the training data."""

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.features.blur import blur
from hmmrec.features.columns import Columns, bilinear
from hmmrec.features.windows import COLUMNS_A_FRAME

# Standard deviations: of the logs of width and size, of the slant, of the course in rows, and of the pen's change.
_WIDTH, _SIZE, _SLANT, _COURSE, _PEN = 0.14, 0.08, 0.14, 0.8, 0.3
_WAVE = 16  # frames between independent changes: about two letters
_BEND, _BEND_STEP = 0.9, 10  # pixels: how far a point moves, and how far apart points move independently
# For sequences, in standard deviations: of the log of the pace, then of each value's shift, gain, share of the
# others, and noise, which is relative to the change from frame to frame.
_PACE, _SHIFT, _GAIN, _MIX, _NOISE = 0.18, 0.4, 0.2, 0.2, 0.25
_REDUNDANT = 64  # numbers a frame; fewer cannot make up for each other, and are distorted less


def _wobble(length: int, wave: float, random: np.random.Generator) -> np.ndarray:
    """Of about unit variance: one part for the whole, and one that is drawn anew every `wave` steps."""
    knots = np.arange(length) / wave + random.random()
    local = np.interp(knots, np.arange(int(knots[-1]) + 2), random.standard_normal(int(knots[-1]) + 2))
    return np.clip(0.7 * random.standard_normal() + 0.85 * local, -2.5, 2.5)


def uneven_pace(frames: int, wave: float, random: np.random.Generator, strength: float) -> np.ndarray:
    """Where the frames of a faster or slower copy lie among these."""
    places = np.append(0, np.cumsum(np.exp(_PACE * strength * _wobble(3 * frames, wave, random))))
    return places[places < frames]


def distort_values(rows: np.ndarray, random: np.random.Generator, strength: float) -> np.ndarray:
    """Of standardised features, whose meaning is unknown: as another body, camera or tracker might give them."""
    spare = min(rows.shape[1] / _REDUNDANT, 1) ** 0.5
    shift, gain, mix = strength * spare * random.standard_normal((3, rows.shape[1]), np.float32)
    roughness = float(np.sqrt(np.square(np.diff(rows, axis=0, prepend=rows[:1])).mean()))
    noise = strength * roughness * random.standard_normal(rows.shape, np.float32)
    others = rows[:, random.permutation(rows.shape[1])]
    return rows * np.exp(_GAIN * gain) + _MIX * mix * others + _SHIFT * shift + _NOISE * noise


def distort_columns(columns: Columns, random: np.random.Generator, strength: float) -> Columns:
    """Vary the width, size, slant and course of the writing, both for the whole line and from letter to letter."""
    count = len(columns.x)

    def wobble(length: int) -> np.ndarray:
        return strength * _wobble(length, _WAVE * COLUMNS_A_FRAME, random)

    places = np.cumsum(np.exp(_WIDTH * wobble(2 * count))) - 1
    places = places[: np.searchsorted(places, count) // COLUMNS_A_FRAME * COLUMNS_A_FRAME]
    x, y, dx, dy = (np.interp(places, np.arange(count), values) for values in columns)
    size = np.exp(_SIZE * wobble(len(x)))
    return Columns(x, y + _COURSE * dy * wobble(len(x)), size * (dx + _SLANT * dy * wobble(len(x))), size * dy)


def bend(line: np.ndarray, random: np.random.Generator, strength: float) -> np.ndarray:
    """Move each part of a normalised line a little by itself, which changes the letters' shapes."""
    knots = random.standard_normal((2, len(line) // _BEND_STEP + 2, line.shape[1] // _BEND_STEP + 2), np.float32)
    bent = np.empty_like(line)
    _bend(line, np.float32(strength * _BEND * 2 * random.random()) * knots, bent)
    return bent


@kernel
def _bend(line: np.ndarray, knots: np.ndarray, bent: np.ndarray) -> None:
    across, down = knots[0], knots[1]
    for column in range(line.shape[0]):
        for row in range(line.shape[1]):
            x, y = column / _BEND_STEP, row / _BEND_STEP
            bent[column, row] = bilinear(line, column + bilinear(across, x, y), row + bilinear(down, x, y))


def distort_strokes(line: np.ndarray, random: np.random.Generator, strength: float) -> np.ndarray:
    """Make the pen thinner or thicker."""
    amount = np.float32(np.clip(strength * _PEN * random.standard_normal(), -0.6, 1))
    if amount < 0:
        return line * np.maximum(1 + 2.5 * amount * (1 - line), 0)
    return line + amount * (np.minimum(2.5 * blur(line, 1.0, 0.7), 1) - line)
