"""Affine maps of the frames that suit diagonal Gaussians best: MLLT for a corpus, CMLLR for a writer.

Both maximise  count * log|det A| - sum over rows i of (w_i G_i w_i / 2 - w_i k_i),  where w_i is row i of [A b],
one row at a time (Gales, 1998 and 1999).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hmmrec.compiled.jit import inline, kernel
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.features.projection import Projection

_SWEEPS = 8
_CHUNK = 1024


@dataclass
class TransformStatistics:
    count: float
    quadratic: np.ndarray  # G: dimensions x (dimensions + 1) x (dimensions + 1)
    linear: np.ndarray  # k: dimensions x (dimensions + 1)

    def __iadd__(self, other: Self) -> Self:
        self.count += other.count
        self.quadratic += other.quadratic
        self.linear += other.linear
        return self


def cmllr_statistics(model: GaussianMixtures, frames: np.ndarray, components: np.ndarray) -> TransformStatistics:
    """For moving each frame toward its component."""
    return _statistics(frames, model.means[components], 1 / model.variances[components])


def mllt_statistics(model: GaussianMixtures, frames: np.ndarray, components: np.ndarray) -> TransformStatistics:
    """For moving frames and means together, so that only their differences count."""
    return _statistics(frames - model.means[components], np.zeros_like(frames), 1 / model.variances[components])


def identity_prior(model: GaussianMixtures, frames: float) -> TransformStatistics:
    """The CMLLR statistics of frames drawn from the model itself, whose best transform is no change."""
    weights = np.float32(frames / model.states) * model.priors[:, None] / model.variances
    statistics, diagonal = _statistics(model.means, model.means, weights), np.arange(model.dimensions)
    statistics.quadratic[:, diagonal, diagonal] += weights.T @ model.variances
    return replace(statistics, count=frames)


def with_unit_prior(statistics: TransformStatistics, frames: float) -> TransformStatistics:
    """MLLT statistics with that many more frames that already fit, so that a small corpus is not blown up."""
    unit = np.eye(statistics.quadratic.shape[1])
    return replace(statistics, count=statistics.count + frames, quadratic=statistics.quadratic + frames * unit)


def best_transform(statistics: TransformStatistics) -> Projection:
    dimensions = len(statistics.linear)
    # A slight pull toward no change outweighs the rounding of the sums, which few frames leave indefinite.
    pull = 1e-4 * np.trace(statistics.quadratic, axis1=1, axis2=2) / dimensions + 1e-9
    inverses = np.linalg.inv(statistics.quadratic + pull[:, None, None] * np.eye(dimensions + 1))
    rows, scratch = np.eye(dimensions, dimensions + 1), np.empty((3, dimensions + 1))
    linear = statistics.linear + pull[:, None] * rows
    for _ in range(_SWEEPS):
        _sweep(rows, np.linalg.inv(rows[:, :-1]).T.copy(), inverses, linear, float(statistics.count), scratch)
    return Projection(rows[:, :-1].T.copy(), rows[:, -1].copy())


def _statistics(frames: np.ndarray, targets: np.ndarray, precisions: np.ndarray) -> TransformStatistics:
    extended = np.column_stack([frames, np.ones(len(frames), np.float32)])
    size = extended.shape[1]
    upper = np.triu_indices(size)
    packed, products = np.zeros((size - 1, len(upper[0]))), np.empty((_CHUNK, len(upper[0])), np.float32)
    for start in range(0, len(frames), _CHUNK):
        chunk = extended[start : start + _CHUNK]
        _outer_products(chunk, products)
        packed += precisions[start : start + _CHUNK].T @ products[: len(chunk)]
    quadratic = np.empty((size - 1, size, size))
    quadratic[:, upper[0], upper[1]] = quadratic[:, upper[1], upper[0]] = packed
    return TransformStatistics(len(frames), quadratic, ((targets * precisions).T @ extended).astype(float))


@kernel
def _outer_products(frames: np.ndarray, products: np.ndarray) -> None:
    """The upper triangle of each frame's outer product."""
    for frame in range(len(frames)):
        start = 0
        for i in range(frames.shape[1]):
            rest, out, value = frames[frame, i:], products[frame, start:], frames[frame, i]
            for j in range(len(rest)):
                out[j] = value * rest[j]
            start += len(rest)


@kernel
def _sweep(
    rows: np.ndarray, cofactors: np.ndarray, inverses: np.ndarray, linear: np.ndarray, count: float, scratch: np.ndarray
) -> None:
    """Give each row its best value for the others. `cofactors` is inv(A).T, kept current by Sherman-Morrison."""
    size = len(rows)
    along, toward, change = scratch[0], scratch[1], scratch[2]
    for i in range(size):
        for j in range(size + 1):
            along[j], toward[j] = _dot(inverses[i, j], cofactors[i]), _dot(inverses[i, j], linear[i])
        a, b = _dot(along, cofactors[i]), _dot(toward, cofactors[i])
        step = (np.sqrt(b * b + 4 * a * count) - b) / (2 * a)  # the root that keeps det A positive
        for j in range(size + 1):
            change[j] = step * along[j] + toward[j] - rows[i, j]
            rows[i, j] += change[j]
        growth = 1 + _dot(change, cofactors[i])
        for j in range(size):
            cofactors[i, j] /= growth
        for other in range(size):
            if other != i:
                overlap = _dot(change, cofactors[other])
                for j in range(size):
                    cofactors[other, j] -= overlap * cofactors[i, j]


@inline
def _dot(longer: np.ndarray, vector: np.ndarray) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += longer[i] * vector[i]
    return total
