"""The sufficient statistics of mixtures: for each component, the weighted sum of (1, x, x**2) or (1, x)."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.buffers import aligned_zeros, round_up
from hmmrec.compiled.jit import inline, kernel
from hmmrec.emissions.mixtures import Mixtures

_AHEAD = 8  # entries; the frames are met in no order, and must be sent for early
_NEGLIGIBLE = -9.0  # the log of a share of a frame that is not worth adding


class Occupancy(NamedTuple):
    """Frame `frames[i]` lies in `states[i]` with probability `weights[i]`."""

    frames: np.ndarray
    states: np.ndarray
    weights: np.ndarray

    @classmethod
    def of_path(cls, states: np.ndarray) -> Occupancy:
        """One state for each frame; a negative one leaves its frame out."""
        frames = np.flatnonzero(states >= 0).astype(np.int32)
        return cls(frames, states[frames].astype(np.int32), np.ones(len(frames), np.float32))


class ComponentStatistics(NamedTuple):
    sums: np.ndarray  # components x expansion
    log_likelihood: float
    best: np.ndarray  # the likeliest component of each entry of the occupancy


class _Scratch(NamedTuple):
    expansion: np.ndarray
    scores: np.ndarray


def accumulate(model: Mixtures, frames: np.ndarray, occupancy: Occupancy) -> ComponentStatistics:
    weights = model.natural_weights
    sums, best = aligned_zeros(weights.shape), np.empty(len(occupancy.frames), np.int32)
    scratch = _Scratch(
        aligned_zeros(weights.shape[1:]), aligned_zeros((round_up(int(np.diff(model.first).max()), 16),))
    )
    # Going state by state keeps a state's weights and sums in the first cache.
    order = np.argsort(occupancy.states.astype(np.min_scalar_type(model.states)), kind="stable")
    log_likelihood = _accumulate(weights, model.first, model.powers, frames, occupancy, order, scratch, sums, best)
    return ComponentStatistics(sums[:, : 1 + model.powers * model.dimensions], log_likelihood, best)


def class_sums(frames: np.ndarray, occupancy: Occupancy, classes: int, powers: int) -> np.ndarray:
    """The statistics of a model with one component in each of `classes` states."""
    width = 1 + powers * frames.shape[1]
    sums = aligned_zeros((classes, round_up(width, 16)))
    _sum_classes(powers, frames, occupancy, aligned_zeros(sums.shape[1:]), sums)
    return sums[:, :width].astype(float)


@kernel
def _accumulate(
    weights: np.ndarray,
    first: np.ndarray,
    powers: int,
    frames: np.ndarray,
    occupancy: Occupancy,
    order: np.ndarray,
    scratch: _Scratch,
    sums: np.ndarray,
    best: np.ndarray,
) -> float:
    log_likelihood, scores = 0.0, scratch.scores
    for place in range(len(order)):
        entry, coming = order[place], occupancy.frames[order[min(place + _AHEAD, len(order) - 1)]]
        for i in range(0, frames.shape[1] + 15, 16):
            simd.prefetch(frames, coming * frames.shape[1] + i)
        simd.prefetch(occupancy.frames, order[min(place + 2 * _AHEAD, len(order) - 1)])
        state, weight = occupancy.states[entry], occupancy.weights[entry]
        start, count = first[state], first[state + 1] - first[state]
        _expand(frames[occupancy.frames[entry]], powers, scratch.expansion)
        top, winner = np.float32(-np.inf), 0
        for i in range(count):
            scores[i] = _dot(weights, start + i, scratch.expansion)
            top, winner = (scores[i], i) if scores[i] > top else (top, winner)
        for i in range(count, (count + 15) // 16 * 16):
            scores[i] = -np.inf
        shares = simd.fill16(0)
        for i in range(0, count, 16):
            share = simd.exp(simd.subtract(simd.load16(scores, i), top))
            simd.store(scores, i, share)
            shares = simd.add(shares, share)
        total = simd.total(shares)
        for i in range(count):
            if scores[i] > np.exp(_NEGLIGIBLE):
                _add_row(sums, start + i, scratch.expansion, weight * scores[i] / total)
        log_likelihood += weight * (top + np.log(total))
        best[entry] = start + winner
    return log_likelihood


@kernel
def _sum_classes(
    powers: int, frames: np.ndarray, occupancy: Occupancy, expansion: np.ndarray, sums: np.ndarray
) -> None:
    for entry in range(len(occupancy.frames)):
        _expand(frames[occupancy.frames[entry]], powers, expansion)
        _add_row(sums, occupancy.states[entry], expansion, occupancy.weights[entry])


@inline
def _expand(frame: np.ndarray, powers: int, expansion: np.ndarray) -> None:
    expansion[0] = 1
    values, squares = expansion[1:], expansion[1 + len(frame) :]
    for i in range(len(frame)):
        values[i] = frame[i]
    if powers == 2:
        for i in range(len(frame)):
            squares[i] = frame[i] * frame[i]


@inline
def _dot(rows: np.ndarray, row: int, vector: np.ndarray) -> float:
    total = simd.fill16(0)
    for i in range(0, len(vector), 16):
        total = simd.multiply_add(simd.load16(rows, row * len(vector) + i), simd.load16(vector, i), total)
    return simd.total(total)


@inline
def _add_row(rows: np.ndarray, row: int, vector: np.ndarray, weight: float) -> None:
    for i in range(0, len(vector), 16):
        place = row * len(vector) + i
        simd.store(rows, place, simd.multiply_add(simd.load16(vector, i), weight, simd.load16(rows, place)))
