"""The sliding window: one for every frame, moved to its centre of gravity and scaled by its ink's spread."""

from typing import Literal, NamedTuple

import numpy as np

from hmmrec.compiled.jit import kernel

Reposition = Literal["none", "vertical", "horizontal", "both"]
COLUMNS_A_FRAME = 2  # at one column a frame, neighbouring strokes would run together
_FAINT_INK = 0.05
_TYPICAL_DEVIATION = 1 / 6.5  # of the line's height
_ZOOM_POWER = 0.9


class Placement(NamedTuple):
    """For each window: how many rows down and frames onward it is moved, and how much taller it is made."""

    down: np.ndarray
    onward: np.ndarray
    zoom: np.ndarray

    def as_features(self) -> np.ndarray:
        """What the move hid, scaled to count about as much as a few pixels."""
        return np.column_stack([0.4 * self.down, 1.2 * self.onward, 4 * np.log(self.zoom)])


def frame_columns(line: np.ndarray) -> np.ndarray:
    """The normalised line with one column a frame."""
    return (line[0::2] + line[1::2]) / np.float32(COLUMNS_A_FRAME)


def place_windows(frames: np.ndarray, width: int, reposition: Reposition, moments: bool) -> Placement:
    """By the ink in the middle of each window, from frames x rows. A window with almost none stays as it is."""
    rows = np.arange(height := frames.shape[1], dtype=np.float32) - np.float32((height - 1) / 2)
    bell, placement = np.hanning(width // 3 * 2 + 3)[1:-1] / (width // 3 + 1), Placement(*np.empty((3, len(frames))))
    shares = reposition in ("vertical", "both"), reposition in ("horizontal", "both"), moments * _ZOOM_POWER / 2
    _place(
        frames @ np.vander(rows, 3, True).astype(np.float32),
        bell,
        (_TYPICAL_DEVIATION * height) ** 2,
        shares,
        placement,
    )
    return placement


@kernel
def _place(
    sums: np.ndarray, bell: np.ndarray, typical: float, shares: tuple[bool, bool, float], out: Placement
) -> None:
    """`sums` has each frame's ink, and its first and second moments."""
    reach = len(bell) // 2
    for frame in range(len(sums)):
        mass, first, second, onward = _FAINT_INK, 0.0, _FAINT_INK * typical, 0.0
        for near in range(max(frame - reach, 0), min(frame + reach + 1, len(sums))):
            weight = bell[near - frame + reach]
            mass, onward = mass + weight * sums[near, 0], onward + weight * sums[near, 0] * (near - frame)
            first, second = first + weight * sums[near, 1], second + weight * sums[near, 2]
        variance = max(second / mass - (first / mass) ** 2, 0)
        out.down[frame], out.onward[frame] = shares[0] * first / mass, shares[1] * onward / mass
        out.zoom[frame] = (0.8 * variance / typical + 0.2) ** shares[2]  # a flat stroke is not blown up without limit


def pixel_windows(frames: np.ndarray, placement: Placement, width: int) -> np.ndarray:
    """The grey values under each window, as frames x width x rows."""
    out = np.empty((len(frames), width, frames.shape[1]), np.float32)
    _pixels(np.pad(frames, 2), placement, out)
    return out


@kernel
def _pixels(padded: np.ndarray, placement: Placement, out: np.ndarray) -> None:
    frames, width, height = out.shape
    for frame in range(frames):
        left = 2 + frame - width // 2 + round(placement.onward[frame])
        for row in range(height):
            y = 2 + (height - 1) / 2 + placement.down[frame] + (row - (height - 1) / 2) * placement.zoom[frame]
            y = min(max(y, 0), height + 2)
            top, part = int(y), np.float32(y - int(y))
            for column in range(width):
                values = padded[min(max(left + column, 0), frames + 3)]
                out[frame, column, row] = values[top] + part * (values[top + 1] - values[top])
