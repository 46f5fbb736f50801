"""Random changes of hand or of signer, for copies of the training data."""

import math

import numpy as np

from hmmrec.compiled.jit import inline, kernel
from hmmrec.features.blur import blur
from hmmrec.features.columns import Columns, bilinear
from hmmrec.features.windows import COLUMNS_A_FRAME

# Standard deviations: of the logs of width and size, of the slant, of the course in rows, and of the pen's change.
_WIDTH, _SIZE, _SLANT, _COURSE, _PEN = 0.14, 0.08, 0.14, 0.8, 0.3
_COLUMNS_A_WAVE = 16 * COLUMNS_A_FRAME  # between independent changes: about two letters
_BEND, _BEND_STEP = 0.9, 10  # pixels: how far a point moves, and how far apart points move independently
# For sequences, in standard deviations: of the log of the pace, then of each value's shift, gain, share of the
# others, and noise, which is relative to the change from frame to frame.
_PACE, _SHIFT, _GAIN, _MIX, _NOISE = 0.18, 0.4, 0.2, 0.2, 0.25
_REDUNDANT = 64  # numbers a frame; fewer cannot make up for each other, and are distorted less


def _wobbles(count: int, length: float, random: np.random.Generator) -> np.ndarray:
    """The draws for so many wobbles, of that many waves each: a phase, a part for the whole, and the knots."""
    draws = random.standard_normal((count, int(length) + 5))
    draws[:, 0] = random.random(count)
    return draws


@inline
def _wobble(draws: np.ndarray, waves: float) -> float:
    """Of about unit variance."""
    return min(max(0.7 * draws[1] + 0.85 * _between(draws[2:], waves + draws[0]), -2.5), 2.5)


@inline
def _between(values: np.ndarray, place: float) -> float:
    low = min(int(place), len(values) - 1)
    return values[low] + (place - low) * (values[min(low + 1, len(values) - 1)] - values[low])


@kernel
def _walk(draws: np.ndarray, wave: float, deviation: float, end: int, places: np.ndarray) -> int:
    """From 0 toward `end`, in steps of about one. Returns the number of places."""
    place = 0.0
    for step in range(len(places)):
        if place >= end:
            return step
        places[step] = place
        place += math.exp(deviation * _wobble(draws, step / wave))
    return len(places)


def _uneven_places(end: int, wave: float, deviation: float, random: np.random.Generator) -> np.ndarray:
    places = np.empty(3 * end)
    return places[: _walk(_wobbles(1, len(places) / wave, random)[0], float(wave), deviation, end, places)]


def uneven_pace(frames: int, wave: float, random: np.random.Generator, strength: float) -> np.ndarray:
    """Where the frames of a faster or slower copy lie among these."""
    return _uneven_places(frames, wave, _PACE * strength, random)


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
    places = _uneven_places(len(columns.x), _COLUMNS_A_WAVE, _WIDTH * strength, random)
    out = Columns(*np.empty((4, len(places) // COLUMNS_A_FRAME * COLUMNS_A_FRAME)))
    _distort_columns(columns, places, _wobbles(3, len(places) / _COLUMNS_A_WAVE, random), float(strength), out)
    return out


@kernel
def _distort_columns(columns: Columns, places: np.ndarray, draws: np.ndarray, strength: float, out: Columns) -> None:
    for column in range(len(out.x)):
        place, waves = places[column], column / _COLUMNS_A_WAVE
        size, dy = math.exp(_SIZE * strength * _wobble(draws[0], waves)), _between(columns.dy, place)
        out.x[column], out.dy[column] = _between(columns.x, place), size * dy
        out.y[column] = _between(columns.y, place) + _COURSE * strength * dy * _wobble(draws[1], waves)
        out.dx[column] = size * (_between(columns.dx, place) + _SLANT * strength * dy * _wobble(draws[2], waves))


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
    out = np.empty(line.shape, np.float32) if amount < 0 else blur(line, 1.0, 0.7)
    _change_pen(line.ravel(), amount, out.ravel())
    return out


@kernel
def _change_pen(line: np.ndarray, amount: float, out: np.ndarray) -> None:
    """For a thicker pen, `out` comes with the blurred line."""
    one, steep = np.float32(1), np.float32(2.5)
    for i in range(len(line)):
        thinner = line[i] * max(one + steep * amount * (one - line[i]), np.float32(0))
        out[i] = thinner if amount < 0 else line[i] + amount * (min(steep * out[i], one) - line[i])
