"""A trained network as part of a model: plain arrays, which become a torch module when first used."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from threading import Lock
from typing import Any, Self, SupportsIndex

import numpy as np
lazy import torch

from hmmrec.neural.registry import register_encoder, require_torch, users_encoders
lazy from hmmrec.neural.tensors import arrays_of, on_threads, seeded

_SEEDING = Lock()  # torch has one generator, and threads may ask for a module at once


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredNetwork(ABC):
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)

    @abstractmethod
    def _new(self) -> Any:
        """A module of the right shape."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A cluster's workers have not run the files that register the user's encoders."""
        values = {own.name: getattr(self, own.name) for own in fields(self)}
        return _arrived, (type(self), values, users_encoders()), None

    @property
    def size(self) -> int:
        return sum(array.size for array in self.weights.values())

    def untrained(self, seed: int = 0) -> Self:
        module = self._seeded(seed)
        return replace(self, weights=arrays_of(module))

    def build(self) -> Any:
        """A new module with these weights. Raises ValueError if they do not fit it."""
        module = self._seeded(0)
        shapes = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}
        if shapes != {name: array.shape for name, array in self.weights.items()}:
            raise ValueError("its network's weights do not fit the encoder or the options")
        if not all(np.isfinite(array).all() for array in self.weights.values()):
            raise ValueError("its network's weights are not all numbers")
        module.load_state_dict({name: torch.from_numpy(array) for name, array in self.weights.items()})
        return module

    def prepare(self) -> None:
        """Build the module now, so that a fault shows now."""
        self._module  # noqa: B018

    @contextmanager
    def _running(self) -> Iterator[Any]:
        """On one thread, since the executor spreads lines over the cores."""
        module = self._module
        with on_threads(1), torch.inference_mode():
            yield module

    @cached_property
    def _module(self) -> Any:
        return self.build().eval()

    def _seeded(self, seed: int) -> Any:
        require_torch()
        with _SEEDING, seeded(seed):
            return self._new()


def _arrived(kind: type[StoredNetwork], values: dict[str, Any], encoders: Mapping[str, Any]) -> StoredNetwork:
    for name, factory in encoders.items():
        register_encoder(name)(factory)
    return kind(**values)
