"""Fitting a writer's frames to a Gaussian model with CMLLR."""

import numpy as np

from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.statistics import Occupancy, accumulate
from hmmrec.emissions.transforms import best_transform, cmllr_statistics, identity_prior
from hmmrec.features.projection import Projection

_PRIOR_FRAMES = 400.0
_ROUNDS = 2  # of choosing components and solving
_MOST_FRAMES = 20_000


class WriterFitter:
    """Estimates writers' transforms toward one model. With few frames, a transform stays near no change."""

    def __init__(self, model: GaussianMixtures) -> None:
        self.model, self._prior = model, identity_prior(model, _PRIOR_FRAMES)

    def fit(self, frames: np.ndarray, states: np.ndarray) -> Projection:
        """`states` has each frame's tied state; a negative one leaves the frame out."""
        chosen = np.flatnonzero(states >= 0)
        chosen = chosen[:: 1 + len(chosen) // _MOST_FRAMES]
        frames, occupancy = frames[chosen], Occupancy.of_path(states[chosen])
        transform = Projection(np.eye(frames.shape[1]), np.zeros(frames.shape[1]))
        for _ in range(_ROUNDS):
            statistics = cmllr_statistics(self.model, frames, accumulate(self.model, transform(frames), occupancy).best)
            statistics += self._prior
            transform = best_transform(statistics)
        return transform
