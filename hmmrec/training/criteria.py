"""The discriminative losses of a shard, and their gradients as statistics that add up.

A path W scores  s(W) = gamma * (visual / lm_scale + lm).

    mpe   the mean of errors(W), where W is as likely as exp(s(W))
    bmmi  log(the sum of exp(s(W) + boost * errors(W))) - s(reference)
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.scorer import Emissions
from hmmrec.emissions.statistics import Occupancy, accumulate
from hmmrec.hmm.halves import Halves
from hmmrec.hmm.segments import AlignedSegments, Segments, align_segments
from hmmrec.lattice.lattice import ranges
from hmmrec.lattice.paths import expectation
from hmmrec.search.decoder import SearchOptions
from hmmrec.training.competitors import Competitors
from hmmrec.training.passes import Batch


@dataclass
class Contrast:
    """By a component's natural weights, the loss has the gradient  gamma / lm_scale * (denominator - numerator)."""

    numerator: np.ndarray
    denominator: np.ndarray
    loss: float
    letters: int  # of the references, with their margins

    def __iadd__(self, other: Self) -> Self:
        self.numerator += other.numerator
        self.denominator += other.denominator
        self.loss, self.letters = self.loss + other.loss, self.letters + other.letters
        return self


@dataclass(frozen=True)
class Criterion:
    name: Literal["mpe", "bmmi"]
    gamma: float
    boost: float
    search: SearchOptions
    halves: Halves
    negligible: float = 3e-3  # of a frame

    def of_batch(self, model: Mixtures, batch: Batch) -> Contrast:
        return self.contrast(model, batch.frames(), Competitors.read(batch.shard))

    def contrast(self, model: Mixtures, frames: np.ndarray, competitors: Competitors) -> Contrast:
        loss, (frame, state, weight) = self.gradient(model, frames, competitors)
        numerator, denominator = (
            accumulate(model, frames, Occupancy(frame[side], state[side], abs(weight[side]))).sums
            for side in (weight < -self.negligible, weight > self.negligible)
        )
        return Contrast(numerator, denominator, loss, len(competitors.reference))

    def gradient(self, model: Emissions, frames: np.ndarray, competitors: Competitors) -> tuple[float, Occupancy]:
        """The loss, and its gradient by each emission score, without the factor  gamma / lm_scale."""
        aligned = align_segments(model.scorer(frames), self.halves, competitors.segments)
        heads, tails = competitors.halves.T
        loss, gradient = self._loss(competitors, aligned.scores[heads] + aligned.scores[tails])
        weights = np.bincount(competitors.halves.ravel(), gradient.repeat(2), len(aligned.scores))
        return loss, self._occupancy(competitors.segments, aligned, weights, model.states)

    def _loss(self, competitors: Competitors, visual: np.ndarray) -> tuple[float, np.ndarray]:
        """And its gradient by each arc's score."""
        lattice, errors, scale = competitors.lattice, competitors.errors.astype(float), self.search.lm_scale
        scores = self.gamma / scale * lattice._replace(visual=visual).scores(scale, self.search.insertion_penalty)
        if self.name == "mpe":
            found = expectation(lattice, scores, errors)
            return found.cost, found.gradient
        found = expectation(lattice, scores + self.boost * errors)
        found.posteriors[competitors.reference] -= 1
        return found.log_total - scores[competitors.reference].sum(), found.posteriors

    def _occupancy(self, segments: Segments, aligned: AlignedSegments, weights: np.ndarray, states: int) -> Occupancy:
        """Signed. What the reference and its competitors agree on cancels, and so does not slow the update."""
        kept = np.flatnonzero(abs(weights) > self.negligible)
        start, end = segments.start[kept], segments.end[kept]
        cells = ranges(start, end) * states + aligned.states[ranges(aligned.first[kept], aligned.first[kept + 1])]
        cells, entries = np.unique(cells, return_inverse=True)
        frame, state = np.array(np.divmod(cells, states), np.int32)
        return Occupancy(frame, state, np.bincount(entries, weights[kept].repeat(end - start)).astype(np.float32))
