"""The strength of edges in eight directions, on a coarse grid under each window.

Against grey values, these hardly change with the pen's width or a small shift of a stroke.
"""

import math

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.buffers import aligned_zeros
from hmmrec.compiled.jit import inline, kernel
from hmmrec.features.blur import blur
from hmmrec.features.windows import COLUMNS_A_FRAME, Placement

_DIRECTIONS = 8
_GRID_COLUMNS, _GRID_ROWS = 5, 8
_GRID_HEIGHT = 0.8  # of the line's
_BORDER = 4
_FAINT, _TYPICAL = 0.03, 0.15  # root mean squares of a window's values


def edge_windows(line: np.ndarray, placement: Placement, width: int) -> np.ndarray:
    """Frames x (grid columns * grid rows * directions), for windows that are `width` frames wide."""
    across, down = COLUMNS_A_FRAME * (width + 1.5) / _GRID_COLUMNS, _GRID_HEIGHT * line.shape[1] / _GRID_ROWS
    padded = np.zeros((line.shape[0] + 2 * _BORDER, line.shape[1] + 2 * _BORDER), np.float32)
    padded[_BORDER:-_BORDER, _BORDER:-_BORDER] = line
    planes = aligned_zeros((*padded.shape, _DIRECTIONS))
    _split_gradients(padded, planes)
    out = np.empty((len(placement.down), _GRID_COLUMNS, _GRID_ROWS, _DIRECTIONS), np.float32)
    _sample(blur(planes, across / 2, down / 2), placement, across, down, out)
    return out.reshape(len(out), -1)


@kernel
def _split_gradients(line: np.ndarray, planes: np.ndarray) -> None:
    """Share each Sobel gradient between the nearest axis and the nearest diagonal."""
    for x in range(1, line.shape[0] - 1):
        before, here, after = line[x - 1], line[x], line[x + 1]
        for y in range(1, line.shape[1] - 1):
            falling, rising = after[y + 1] - before[y - 1], after[y - 1] - before[y + 1]
            across = falling + rising + np.float32(2) * (after[y] - before[y])
            down = falling - rising + np.float32(2) * (here[y + 1] - here[y - 1])
            wide, tall = abs(across), abs(down)
            axis = np.uint64(int(across < 0) if wide > tall else 2 + int(down < 0))
            planes[x, y, axis] = np.float32(1 / 4) * abs(wide - tall)
            planes[x, y, np.uint64(4 + (across < 0) + 2 * (down < 0))] = np.float32(math.sqrt(2) / 4) * min(wide, tall)


@kernel
def _sample(planes: np.ndarray, placement: Placement, across: float, down: float, out: np.ndarray) -> None:
    """Square roots make the values more nearly Gaussian; then faint and dense windows are brought closer."""
    frames, columns, rows, _ = out.shape
    width, height, _ = planes.shape
    size = columns * rows * _DIRECTIONS
    for frame in range(frames):
        middle = _BORDER + COLUMNS_A_FRAME * (frame + placement.onward[frame] + 0.5) - 0.5
        energy = simd.fill8(0)
        for row in range(rows):
            y = (height - 1) / 2 + placement.down[frame] + (row - (rows - 1) / 2) * down * placement.zoom[frame]
            y = min(max(y, 0), height - 1.001)
            for column in range(columns):
                x = min(max(middle + (column - (columns - 1) / 2) * across, 0), width - 1.001)
                corner = _DIRECTIONS * (int(x) * height + int(y))
                near = _between(planes, corner, _DIRECTIONS, y - int(y))
                far = _between(planes, corner + _DIRECTIONS * height, _DIRECTIONS, y - int(y))
                value = simd.maximum(simd.multiply_add(simd.subtract(far, near), x - int(x), near), 0.0)
                energy = simd.add(energy, value)
                simd.store(out, frame * size + _DIRECTIONS * (column * rows + row), simd.sqrt(value))
        gain = math.sqrt(_TYPICAL / math.sqrt(simd.total(energy) / size + _FAINT**2))
        for place in range(frame * size, (frame + 1) * size, _DIRECTIONS):
            simd.store(out, place, simd.multiply(simd.load8(out, place), gain))


@inline
def _between(planes: np.ndarray, place: int, step: int, part: float) -> np.ndarray:
    first = simd.load8(planes, place)
    return simd.multiply_add(simd.subtract(simd.load8(planes, place + step), first), part, first)
