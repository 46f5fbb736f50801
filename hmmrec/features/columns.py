"""The map between a normalised line and its image: each frame is a straight cut through the writing."""

import math
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, kernel


class Columns(NamedTuple):
    """Row r of frame t, counted from the middle row, lies at (x[t] + r * dx[t], y[t] + r * dy[t]) in the image."""

    x: np.ndarray
    y: np.ndarray
    dx: np.ndarray
    dy: np.ndarray


def resample(image: np.ndarray, columns: Columns, height: int) -> np.ndarray:
    """The image along the columns, as frames x rows; zero outside the image."""
    line = np.empty((len(columns.x), height), np.float32)
    _resample(image, columns, line)
    return line


@kernel
def _resample(image: np.ndarray, columns: Columns, line: np.ndarray) -> None:
    frames, height = line.shape
    for frame in range(frames):
        x, y, dx, dy = columns.x[frame], columns.y[frame], columns.dx[frame], columns.dy[frame]
        for row in range(height):
            offset = row - (height - 1) / 2
            line[frame, row] = bilinear(image, y + offset * dy, x + offset * dx)


@inline
def bilinear(image: np.ndarray, y: float, x: float) -> float:
    if y <= -1 or x <= -1 or y >= image.shape[0] or x >= image.shape[1]:
        return 0.0
    top, left = math.floor(y), math.floor(x)
    down, across = y - top, x - left
    upper = _pixel(image, top, left) * (1 - across) + _pixel(image, top, left + 1) * across
    lower = _pixel(image, top + 1, left) * (1 - across) + _pixel(image, top + 1, left + 1) * across
    return upper * (1 - down) + lower * down


@inline
def _pixel(image: np.ndarray, y: int, x: int) -> float:
    return image[y, x] if 0 <= y < image.shape[0] and 0 <= x < image.shape[1] else 0.0
