"""Mixtures of diagonal Gaussians, and their scoring."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.jit import inline
from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.scorer import Scorer, by_dimension, new_scorer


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
        return new_scorer(_score_block, self.natural_weights, self.first, self.dimensions, by_dimension(frames))


def _score_block(
    weights: Any, first: Any, dimensions: int, frames: Any, length: int, start: int, state: int, out: Any
) -> None:
    """A lane is a frame. Four components at a time fill the registers, and a running maximum keeps the sum in range."""
    stride = (2 * dimensions + 16) // 16 * 16
    block = frames, start, length
    best, total = simd.fill16(-1e30), simd.fill16(0)
    last = first[state + 1] - 1
    for component in range(first[state], last, 4):
        a, b, c, d = _four_components(weights, component * stride, last * stride, stride, block, dimensions)
        top = simd.maximum(best, simd.maximum(simd.maximum(a, b), simd.maximum(c, d)))
        fresh = simd.add(simd.add(_share(a, top), _share(b, top)), simd.add(_share(c, top), _share(d, top)))
        best, total = top, simd.multiply_add(total, _share(best, top), fresh)
    if (last - first[state]) % 4 == 0:
        a = _one_component(weights, last * stride, block, dimensions)
        top = simd.maximum(best, a)
        best, total = top, simd.multiply_add(total, _share(best, top), _share(a, top))
    simd.store(out, 0, simd.add(best, simd.log(total)))


@inline
def _values(block: Any, dimension: int) -> Any:
    frames, start, length = block
    return simd.load16(frames, start + dimension * length)


@inline
def _share(score: Any, top: Any) -> Any:
    return simd.exp(simd.subtract(score, top))


@inline
def _four_components(weights: Any, a: int, last: int, stride: int, block: Any, dimensions: int) -> Any:
    """From row `a` on. Rows past `last` repeat it, with a score that counts for nothing."""
    b, c, d = a + stride, min(a + 2 * stride, last), min(a + 3 * stride, last)
    first, second = simd.fill16(weights[a]), simd.fill16(weights[b])
    third, fourth = simd.fill16(weights[c] if c > b else -np.inf), simd.fill16(weights[d] if d > c else -np.inf)
    for i in range(1, dimensions + 1):
        x = _values(block, i - 1)
        first, second = (
            _plus_term(first, x, weights, a + i, dimensions),
            _plus_term(second, x, weights, b + i, dimensions),
        )
        third, fourth = (
            _plus_term(third, x, weights, c + i, dimensions),
            _plus_term(fourth, x, weights, d + i, dimensions),
        )
    return first, second, third, fourth


@inline
def _plus_term(score: Any, x: Any, weights: Any, place: int, dimensions: int) -> Any:
    """Horner's form needs one sum a component, so that four fit into AVX2's registers too."""
    return simd.multiply_add(simd.multiply_add(x, weights[place + dimensions], weights[place]), x, score)


@inline
def _one_component(weights: Any, row: int, block: Any, dimensions: int) -> Any:
    score = simd.fill16(weights[row])
    for i in range(1, dimensions + 1):
        score = _plus_term(score, _values(block, i - 1), weights, row + i, dimensions)
    return score
