"""Affine maps of frames, and estimating them by PCA and LDA."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
lazy from scipy import sparse

_RIDGE = 0.01


@dataclass(frozen=True)
class Projection:
    """y[t] = concatenate(x[t + offset] for each offset) @ matrix + bias; the first and last frames repeat."""

    matrix: np.ndarray
    bias: np.ndarray
    offsets: tuple[int, ...] = (0,)

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        projected = splice(frames, self.offsets) @ self.matrix.astype(np.float32, copy=False)
        projected += self.bias.astype(np.float32, copy=False)
        return projected

    def then(self, other: Projection) -> Projection:
        """This map followed by one that does not splice."""
        return Projection(self.matrix @ other.matrix, self.bias @ other.matrix + other.bias, self.offsets)


def splice(frames: np.ndarray, offsets: tuple[int, ...]) -> np.ndarray:
    if offsets == (0,):
        return frames
    return frames.take(np.arange(len(frames))[:, None] + offsets, axis=0, mode="clip").reshape(len(frames), -1)


@dataclass
class Scatter:
    """The count and sum of each class's frames, and the sum of all frames' outer products. They add up."""

    counts: np.ndarray
    sums: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, frames: np.ndarray, labels: np.ndarray | None = None, classes: int = 1) -> Self:
        labels = np.zeros(len(frames), int) if labels is None else labels
        ones = np.ones(len(frames), np.float32)
        members = sparse.csc_array((ones, labels, np.arange(len(frames) + 1)), (classes, len(frames)))
        return cls(
            np.bincount(labels, minlength=classes), (members @ frames).astype(float), (frames.T @ frames).astype(float)
        )

    def __iadd__(self, other: Self) -> Self:
        self.counts += other.counts
        self.sums += other.sums
        self.products += other.products
        return self

    @property
    def mean(self) -> np.ndarray:
        return self.sums.sum(0) / self.counts.sum()

    @property
    def covariance(self) -> np.ndarray:
        return self.products / self.counts.sum() - np.outer(self.mean, self.mean)


def principal_components(scatter: Scatter, dimensions: int) -> Projection:
    """The directions of most variance, each scaled to variance one."""
    variances, directions = linalg.eigh(scatter.covariance)
    variances, directions = variances[::-1][:dimensions], directions[:, ::-1][:, :dimensions]
    matrix = directions / np.sqrt(np.maximum(variances, 1e-4 * variances[0] + 1e-12))
    return Projection(matrix, -scatter.mean @ matrix)


def linear_discriminants(scatter: Scatter, dimensions: int, offsets: tuple[int, ...]) -> Projection:
    """The directions that best tell the classes apart, each scaled to variance one within a class."""
    seen = scatter.counts > 0
    centred = scatter.sums[seen] / scatter.counts[seen, None] - scatter.mean
    between = (centred.T * scatter.counts[seen]) @ centred / scatter.counts.sum()
    # Overlapping windows repeat each other, which leaves directions with almost no variance.
    within = scatter.covariance - between + _RIDGE * np.eye(len(between))
    matrix = linalg.eigh(between, within)[1][:, ::-1][:, :dimensions]
    return Projection(matrix, -scatter.mean @ matrix, offsets)
