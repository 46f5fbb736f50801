"""Sums and maxima over the paths of a lattice. A path's score is the sum of its arcs' `scores`."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, kernel
from hmmrec.lattice.lattice import Lattice


class Expectation(NamedTuple):
    log_total: float
    posteriors: np.ndarray  # of each arc
    cost: float  # the mean over paths
    gradient: np.ndarray  # of that mean, by each arc's score


def best_path(lattice: Lattice, scores: np.ndarray) -> np.ndarray:
    """Its arcs, from the start."""
    path = np.empty(len(lattice.frames), np.int32)
    start = _trace_back(lattice.source, lattice.target, scores, best_scores(lattice, scores, forward=True), path)
    return path[start:]


def within_beam(lattice: Lattice, scores: np.ndarray, beam: float) -> np.ndarray:
    """The arcs of all paths that score at most `beam` below the best."""
    before, after = (best_scores(lattice, scores, forward) for forward in (True, False))
    # Rounding must not part the arcs of one path, so a path just at the edge is first moved off it.
    shortfall = np.round(before[-1] - (before[lattice.source] + scores + after[lattice.target]), 5)
    return np.flatnonzero((shortfall <= beam) & np.isfinite(shortfall))


def expectation(lattice: Lattice, scores: np.ndarray, costs: np.ndarray | None = None) -> Expectation:
    """Forward-backward, where a path is as likely as exp(score) and costs the sum of its arcs' `costs`."""
    costs = np.zeros(len(scores)) if costs is None else costs
    totals, means = np.full((2, len(lattice.frames)), -np.inf), np.zeros((2, len(lattice.frames)))
    totals[0, 0] = totals[1, -1] = 0
    _sum_paths(lattice.source, lattice.target, scores, costs, True, totals[0], means[0])
    _sum_paths(lattice.target, lattice.source, scores, costs, False, totals[1], means[1])
    posteriors = np.exp(totals[0, lattice.source] + scores + totals[1, lattice.target] - totals[0, -1])
    through = means[0, lattice.source] + costs + means[1, lattice.target]
    return Expectation(totals[0, -1], posteriors, means[0, -1], posteriors * (through - means[0, -1]))


def best_scores(lattice: Lattice, scores: np.ndarray, forward: bool) -> np.ndarray:
    """Of the paths from the start to each node, or from each node to the end."""
    best = np.full(len(lattice.frames), -np.inf)
    best[0 if forward else -1] = 0
    _maximise(
        *((lattice.source, lattice.target) if forward else (lattice.target, lattice.source)), scores, forward, best
    )
    return best


@kernel
def _maximise(known: np.ndarray, reached: np.ndarray, scores: np.ndarray, forward: bool, best: np.ndarray) -> None:
    for step in range(len(scores)):
        arc = step if forward else len(scores) - 1 - step
        best[reached[arc]] = max(best[reached[arc]], best[known[arc]] + scores[arc])


@kernel
def _trace_back(source: np.ndarray, target: np.ndarray, scores: np.ndarray, best: np.ndarray, path: np.ndarray) -> int:
    node, place = len(best) - 1, len(path)
    for arc in range(len(scores) - 1, -1, -1):
        if target[arc] == node and best[source[arc]] + scores[arc] == best[node]:
            node, place = source[arc], place - 1
            path[place] = arc
    return place


@kernel
def _sum_paths(
    known: np.ndarray,
    reached: np.ndarray,
    scores: np.ndarray,
    costs: np.ndarray,
    forward: bool,
    totals: np.ndarray,
    means: np.ndarray,
) -> None:
    for step in range(len(scores)):
        arc = step if forward else len(scores) - 1 - step
        arriving = totals[known[arc]] + scores[arc]
        if arriving > -np.inf:
            totals[reached[arc]], share = _added(totals[reached[arc]], arriving)
            means[reached[arc]] += share * (means[known[arc]] + costs[arc] - means[reached[arc]])


@inline
def _added(old: float, new: float) -> tuple[float, float]:
    """The log of the sum, and the new part's share of it."""
    smaller = np.exp(-abs(old - new))
    return max(old, new) + np.log1p(smaller), (1 if new > old else smaller) / (1 + smaller)
