"""Gaussian blur, several times faster than SciPy's on small images because both passes run along memory."""

import math

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.jit import inline, kernel

_LANES = 16


def blur(image: np.ndarray, down: float, across: float) -> np.ndarray:
    """Blur the first two axes with these standard deviations, taking zeros beyond the edges."""
    if image[0].size < _LANES:
        wider = np.pad(image, [(0, _LANES * (axis == 1)) for axis in range(image.ndim)])
        return blur(wider, down, across)[:, :-_LANES].copy()
    rows, stride = np.ascontiguousarray(image, np.float32).reshape(len(image), -1), image[0, 0].size
    weights = tuple(np.empty(2 * int(2.5 * deviation + 0.5) + 1, np.float32) for deviation in (down, across))
    out, row = np.empty_like(rows), np.empty(rows.shape[1] + (len(weights[1]) - 1) * stride, np.float32)
    _blur(rows, (float(down), float(across)), weights, stride, row, out)
    return out.reshape(image.shape)


@kernel
def _blur(
    rows: np.ndarray,
    deviations: tuple[float, float],
    weights: tuple[np.ndarray, np.ndarray],
    stride: int,
    row: np.ndarray,
    out: np.ndarray,
) -> None:
    (height, size), (down, across) = rows.shape, weights
    _fill_bell(down, deviations[0])
    _fill_bell(across, deviations[1])
    reach, row[:] = len(down) // 2, 0
    for number in range(height):
        first, end = max(number - reach, 0), min(number + reach + 1, height)
        taps = down[first - number + reach : end - number + reach]
        _convolve(rows[first], taps, size, row[len(across) // 2 * stride :], size)
        _convolve(row, across, stride, out[number], size)


@inline
def _fill_bell(weights: np.ndarray, deviation: float) -> None:
    total = 0.0
    for tap in range(len(weights)):
        weights[tap] = math.exp(-0.5 * ((tap - len(weights) // 2) / max(deviation, 1e-3)) ** 2)
        total += weights[tap]
    for tap in range(len(weights)):
        weights[tap] /= total


@inline
def _convolve(source: np.ndarray, weights: np.ndarray, stride: int, target: np.ndarray, size: int) -> None:
    """The last vector overlaps the one before it."""
    for place in range(0, size, _LANES):
        start, total = min(place, size - _LANES), simd.fill16(0)
        for tap in range(len(weights)):
            total = simd.multiply_add(simd.load16(source, start + tap * stride), weights[tap], total)
        simd.store(target, start, total)
