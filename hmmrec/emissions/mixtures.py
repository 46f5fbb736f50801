"""What Gaussian and Bernoulli mixtures share.

In both, a component's log score is a dot product of its *natural weights* with an expansion of the frame:
(1, x, x**2) or (1, x). The sufficient statistics are the sums of the same expansions.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from hmmrec.compiled.buffers import aligned_zeros, offsets, round_up
from hmmrec.emissions.scorer import Scorer


@dataclass(frozen=True)
class Mixtures(ABC):
    """State s owns the components `first[s]` to `first[s + 1]`."""

    kind: ClassVar[str]
    powers: ClassVar[int]  # the highest power of x in the expansion
    sharpness: ClassVar[float]  # how far apart its scores lie, against a Gaussian model's; beams and weights follow

    first: np.ndarray
    priors: np.ndarray
    means: np.ndarray

    @property
    def states(self) -> int:
        return len(self.first) - 1

    @property
    def dimensions(self) -> int:
        return self.means.shape[1]

    @property
    def state_of(self) -> np.ndarray:
        return np.repeat(np.arange(self.states), np.diff(self.first))

    @cached_property
    def natural_weights(self) -> np.ndarray:
        """Components x expansion, padded with zeros to whole vectors."""
        parts = np.column_stack(self._natural_parts())
        weights = aligned_zeros((len(parts), round_up(parts.shape[1], 16)))
        weights[:, : parts.shape[1]] = parts
        return weights

    def select(self, components: np.ndarray, sizes: np.ndarray) -> Self:
        """A model of these components, in states of these sizes."""
        rows = {field.name: getattr(self, field.name)[components] for field in fields(self) if field.name != "first"}
        return replace(self, first=offsets(sizes).astype(np.int32), **rows)

    def of_states(self, states: np.ndarray) -> Self:
        components = np.concatenate([np.arange(self.first[state], self.first[state + 1]) for state in states])
        return self.select(components, np.diff(self.first)[states])

    def expected_sums(self) -> np.ndarray:
        """For each component, the statistics of one frame drawn from it."""
        return np.column_stack([np.ones(len(self.means)), self.means])

    @abstractmethod
    def _natural_parts(self) -> tuple[np.ndarray, ...]:
        """The weights of 1, of x and of any higher power."""

    @abstractmethod
    def scorer(self, frames: np.ndarray) -> Scorer:
        """Bind the model to frames x dimensions."""
