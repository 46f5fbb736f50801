"""A hybrid model's emissions: a network's state posteriors, divided by a power of the states' priors."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hmmrec.compiled import simd
from hmmrec.emissions.scorer import Scorer, by_dimension, new_scorer


@dataclass(frozen=True)
class ScaledPosteriors:
    """A frame is  log p(s|x)  for every state s, and scores  log p(s|x) - alpha * log p(s)."""

    kind: ClassVar[str] = "hybrid"
    sharpness: ClassVar[float] = 0.1

    priors: np.ndarray
    alpha: float

    @property
    def states(self) -> int:
        return len(self.priors)

    def of_states(self, states: np.ndarray) -> ScaledPosteriors:
        return ScaledPosteriors(self.priors[states] / self.priors[states].sum(), self.alpha)

    def scorer(self, frames: np.ndarray) -> Scorer:
        offsets = (-self.alpha * np.log(self.priors)).astype(np.float32)
        return new_scorer(
            _score_block, offsets, np.arange(self.states + 1, dtype=np.int32), self.states, by_dimension(frames)
        )


def _score_block(
    offsets: Any, first: Any, states: int, frames: Any, length: int, start: int, state: int, out: Any
) -> None:
    simd.store(out, 0, simd.add(simd.load16(frames, state * length + start), offsets[state]))
