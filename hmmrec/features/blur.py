"""Gaussian blur, several times faster than SciPy's on small images because both passes run along memory."""

import numpy as np

from hmmrec.compiled.jit import kernel


def blur(image: np.ndarray, down: float, across: float) -> np.ndarray:
    """Blur the first two axes with these standard deviations, taking zeros beyond the edges."""
    image = np.ascontiguousarray(image, np.float32)
    rows = image.reshape(len(image), -1)
    once, twice = np.zeros_like(rows), np.zeros_like(rows)
    _convolve(rows.reshape(1, -1), _weights(down), rows.shape[1], once.reshape(1, -1))
    _convolve(once, _weights(across), rows.shape[1] // image.shape[1], twice)
    return twice.reshape(image.shape)


def _weights(deviation: float) -> np.ndarray:
    reach = int(2.5 * deviation + 0.5)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / max(deviation, 1e-3)) ** 2)
    return (weights / weights.sum()).astype(np.float32)


@kernel
def _convolve(rows: np.ndarray, weights: np.ndarray, stride: int, out: np.ndarray) -> None:
    size, reach, piece = rows.shape[1], len(weights) // 2, 2048  # pieces that stay in the first cache
    for row in range(len(rows)):
        for start in range(0, size, piece):
            for tap in range(len(weights)):
                shift, weight = (tap - reach) * stride, weights[tap]
                first, last = max(start, -shift), min(start + piece, size, size - shift)
                if first < last:
                    source, target = rows[row, first + shift : last + shift], out[row, first:last]
                    for i in range(last - first):
                        target[i] += weight * source[i]
