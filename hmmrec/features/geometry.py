"""Measuring how a line is written: its course, size, slant and density."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from hmmrec.compiled.jit import kernel
from hmmrec.features.blur import blur
from hmmrec.features.columns import Columns, resample

# Lengths are in spreads: the ink's mean distance from the centre line, about a quarter of the height of an x.
_REACH = 4.2  # ink farther from the centre line than this belongs to other lines
_STIFFNESS = 12.0  # the length over which the centre line bends
_ROWS_A_SPREAD, _ROWS = 5, 40  # of the straightened copy on which slant and density are measured
_SLANTS = np.linspace(-1.5, 1.5, 31)
_USUAL_SLANT = 0.8
_WORD_LENGTH = 15.0  # so little writing gets half of the slant that it seems to have
_USUAL_PITCH, _PITCH_PRIOR = 12.0, 3.0  # in rows, and how many strokes that guess is worth


@dataclass(frozen=True)
class Geometry:
    """All in pixels of the ink image."""

    centre: np.ndarray  # the row of the writing's middle, for each column
    spread: float
    slant: float  # how far an upright stroke moves sideways for each row down
    pitch: float  # the width that one stroke takes up
    left: float  # where the ink starts and ends, along the centre line
    right: float


def measure(ink: np.ndarray) -> Geometry:
    centre, spread = centre_line(ink)
    step = spread / _ROWS_A_SPREAD
    smooth = blur(ink, 0.4 * step, 0.4 * step) if step > 1 else ink
    xs = np.arange(-2 * _ROWS * step, ink.shape[1] + 2 * _ROWS * step, step)
    ys, steps = np.interp(xs, np.arange(ink.shape[1]), centre), np.full(len(xs), step)
    straight = resample(smooth, Columns(xs, ys, 0 * steps, steps), _ROWS)
    length = (straight.max(1) > 0.3).sum() / _ROWS_A_SPREAD
    slant = _slant(straight) * float(length**2 / (length**2 + _WORD_LENGTH**2))
    upright = resample(smooth, Columns(xs, ys, slant * steps, steps), _ROWS)
    darkest = upright.max(1)
    inked = xs[darkest >= 0.2 * darkest.max()]
    return Geometry(centre, spread, slant, step * _pitch(upright), float(inked[0]), float(inked[-1]))


def centre_line(ink: np.ndarray) -> tuple[np.ndarray, float]:
    """The centre's row for each column, and the spread around it.

    It starts at the densest row, then moves to the local mean of the ink near it, so that other lines count little.
    """
    height, width = ink.shape
    cell = max(1, height // 8)
    coarse = np.add.reduceat(ink, np.arange(0, width, cell), axis=1)
    densest = blur(coarse, 0.15 * height, 1.5 * height / cell).argmax(0).astype(np.float32)
    centre, spread = _smooth(densest, 0.5 * height / cell, "nearest"), height / 6
    rows = np.arange(height, dtype=np.float32)[:, None]
    for _ in range(4):
        offset, bend = rows - centre, _STIFFNESS * spread / cell
        near = coarse * np.exp(-np.minimum(np.square(np.square(offset / (_REACH * spread))), 30))
        mass = near.sum(0)
        pull = _smooth((near * offset).sum(0), bend) / (_smooth(mass, bend) + 1e-2 * mass.mean() + 1e-20)
        centre = _smooth(centre + pull, bend / 3, "nearest")
        spread = max(float((near * np.abs(rows - centre)).sum() / (mass.sum() + 1e-20)), height / 40, 0.5)
    return np.interp(np.arange(width), np.arange(len(centre)) * cell + (cell - 1) / 2, centre), spread


def _smooth(values: np.ndarray, deviation: float, mode: str = "constant") -> np.ndarray:
    return ndimage.gaussian_filter1d(values, deviation, mode=mode, truncate=3)


def _slant(line: np.ndarray) -> float:
    """The shear that makes unbroken upright strokes longest."""
    energy = np.zeros(len(_SLANTS))
    _stroke_energy(np.ascontiguousarray(line.T), _SLANTS, np.zeros((2, len(line)), np.float32), energy)
    # The mean over the peak is steadier than its top. Steep slants are doubted: Arabic has long diagonal strokes.
    weights = np.maximum(energy - np.median(energy), 0) ** 4 * np.exp(-0.5 * (_SLANTS / _USUAL_SLANT) ** 2)
    return float(weights @ _SLANTS / weights.sum()) if weights.sum() > 0 else 0.0


@kernel
def _stroke_energy(rows: np.ndarray, slants: np.ndarray, scratch: np.ndarray, energy: np.ndarray) -> None:
    height, width = rows.shape
    run, sums = scratch[0], scratch[1]
    for index in range(len(slants)):
        run[:] = 0
        sums[:] = 0
        for row in range(height):
            shift = height + slants[index] * (row - (height - 1) / 2)
            start = int(shift)
            part = np.float32(shift - start)
            left, right = rows[row, start:], rows[row, start + 1 :]
            for x in range(width - 2 * height):
                value = min(np.float32(1.5) * (left[x] + part * (right[x] - left[x])), np.float32(1))
                run[x] = (run[x] + np.float32(1)) * value
                sums[x] += run[x] * run[x]
        for x in range(width):
            energy[index] += sums[x]


def _pitch(upright: np.ndarray) -> float:
    """The mean distance between strokes near the centre line, in rows; wide gaps do not count."""
    near = np.exp(-0.5 * ((np.arange(_ROWS, dtype=np.float32) - (_ROWS - 1) / 2) / _ROWS_A_SPREAD) ** 2)
    crossings = (np.abs(np.diff(np.minimum(2 * upright, 1), axis=0)) @ near).sum() / (2 * near.sum())
    written = ndimage.maximum_filter1d(upright @ near > 0.5, 3 * _ROWS_A_SPREAD).sum()
    return float((written + _USUAL_PITCH * _PITCH_PRIOR) / (crossings + _PITCH_PRIOR))
