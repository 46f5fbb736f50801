"""Mixtures of diagonal Gaussians, and their scoring."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.buffers import aligned_zeros
from hmmrec.compiled.jit import inline, kernel
from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.scorer import BLOCK, Scorer, new_scorer


@dataclass(frozen=True)
class GaussianMixtures(Mixtures):
    kind = "gaussian"
    powers = 2
    sharpness = 1.0

    variances: np.ndarray

    def expected_sums(self) -> np.ndarray:
        return np.hstack([super().expected_sums(), self.variances + self.means**2])

    def _natural_parts(self) -> tuple[np.ndarray, ...]:
        precisions = 1 / self.variances
        linear = self.means * precisions
        constant = np.log(self.priors) - 0.5 * (np.log(2 * np.pi * self.variances) + linear * self.means).sum(1, float)
        return constant, linear, -0.5 * precisions

    def scorer(self, frames: np.ndarray) -> Scorer:
        blocks = aligned_zeros((-(-len(frames) // BLOCK), self.dimensions, BLOCK))
        _transpose_blocks(np.ascontiguousarray(frames, np.float32), blocks)
        return new_scorer(_score_block, self.natural_weights, self.first, self.dimensions, blocks)


@kernel
def _transpose_blocks(frames: np.ndarray, blocks: np.ndarray) -> None:
    for frame in range(len(frames)):
        for dimension in range(frames.shape[1]):
            blocks[frame // BLOCK, dimension, frame % BLOCK] = frames[frame, dimension]


def _score_block(weights: Any, first: Any, dimensions: int, frames: Any, block: int, state: int, out: Any) -> None:
    """A lane is a frame. Four components at a time fill the registers, and a running maximum keeps the sum in range."""
    stride = (2 * dimensions + 16) // 16 * 16
    start = block * dimensions * BLOCK
    best, total = simd.fill16(-1e30), simd.fill16(0)
    last = first[state + 1] - 1
    for component in range(first[state], last, 4):
        a, b, c, d = _four_components(weights, component * stride, last * stride, stride, frames, start, dimensions)
        top = simd.maximum(best, simd.maximum(simd.maximum(a, b), simd.maximum(c, d)))
        fresh = simd.add(simd.add(_share(a, top), _share(b, top)), simd.add(_share(c, top), _share(d, top)))
        best, total = top, simd.multiply_add(total, _share(best, top), fresh)
    if (last - first[state]) % 4 == 0:
        a = _one_component(weights, last * stride, frames, start, dimensions)
        top = simd.maximum(best, a)
        best, total = top, simd.multiply_add(total, _share(best, top), _share(a, top))
    simd.store(out, 0, simd.add(best, simd.log(total)))


@inline
def _share(score: Any, top: Any) -> Any:
    return simd.exp(simd.subtract(score, top))


@inline
def _four_components(weights: Any, a: int, last: int, stride: int, frames: Any, start: int, dimensions: int) -> Any:
    """From row `a` on. Rows past `last` repeat it, with a score that counts for nothing."""
    b, c, d = a + stride, min(a + 2 * stride, last), min(a + 3 * stride, last)
    a1, b1 = simd.fill16(weights[a]), simd.fill16(weights[b])
    c1, d1 = simd.fill16(weights[c] if c > b else -np.inf), simd.fill16(weights[d] if d > c else -np.inf)
    a2 = b2 = c2 = d2 = simd.fill16(0)
    for i in range(1, dimensions + 1):
        x, j = simd.load16(frames, start + (i - 1) * BLOCK), i + dimensions
        square = simd.multiply(x, x)
        a1, a2 = simd.multiply_add(x, weights[a + i], a1), simd.multiply_add(square, weights[a + j], a2)
        b1, b2 = simd.multiply_add(x, weights[b + i], b1), simd.multiply_add(square, weights[b + j], b2)
        c1, c2 = simd.multiply_add(x, weights[c + i], c1), simd.multiply_add(square, weights[c + j], c2)
        d1, d2 = simd.multiply_add(x, weights[d + i], d1), simd.multiply_add(square, weights[d + j], d2)
    return simd.add(a1, a2), simd.add(b1, b2), simd.add(c1, c2), simd.add(d1, d2)


@inline
def _one_component(weights: Any, row: int, frames: Any, start: int, dimensions: int) -> Any:
    score = simd.fill16(weights[row])
    for i in range(1, dimensions + 1):
        x = simd.load16(frames, start + (i - 1) * BLOCK)
        score = simd.multiply_add(simd.multiply_add(x, weights[row + i + dimensions], weights[row + i]), x, score)
    return score
