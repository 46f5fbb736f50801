"""A trained network as part of a front end: plain arrays, which become a torch module when first used."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.registry import require_torch

if TYPE_CHECKING:
    from hmmrec.neural.estimator import Estimator

_OUTPUT_LAYER = ("output.weight", "output.bias")


@dataclass(frozen=True, eq=False)
class Network:
    options: NetworkOptions
    inputs: int  # the numbers in a column, or in a window
    weights: Mapping[str, np.ndarray]
    output: Literal["bottleneck", "posteriors"] = "posteriors"

    @classmethod
    def untrained(cls, options: NetworkOptions, inputs: int, states: int) -> "Network":
        require_torch()
        from hmmrec.neural.estimator import Estimator, seeded

        with seeded(0):
            return cls(options, inputs, Estimator(options, inputs, states).arrays())

    @property
    def stride(self) -> int:
        return self.options.stride

    @property
    def reads_windows(self) -> bool:
        return self.options.front == "windows"

    @property
    def states(self) -> int:
        return len(self.weights["output.bias"])

    @property
    def outputs(self) -> int:
        return self.states if self.output == "posteriors" else self.options.bottleneck

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """On one thread, since the executor spreads lines over the cores."""
        module = self._module
        import torch

        from hmmrec.neural.estimator import on_threads

        with on_threads(1), torch.inference_mode():
            frames = module([inputs])[0, : module.frames_of(inputs)]
            return (module.log_posteriors(frames) if self.output == "posteriors" else frames).numpy()

    def of_states(self, states: np.ndarray) -> "Network":
        """With one output for each of these old ones."""
        return replace(self, weights={**self.weights, **{name: self.weights[name][states] for name in _OUTPUT_LAYER}})

    def prepare(self) -> None:
        """Build the module now, so that a fault shows now."""
        self._module  # noqa: B018

    def build(self) -> "Estimator":
        """A new module with these weights. Raises ValueError if they do not fit it."""
        require_torch()
        import torch

        from hmmrec.neural.estimator import Estimator, seeded

        with seeded(0):
            module = Estimator(self.options, self.inputs, self.states)
        shapes = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}
        if shapes != {name: array.shape for name, array in self.weights.items()}:
            raise ValueError(f"its network's weights do not fit the encoder {self.options.encoder!r}")
        module.load_state_dict({name: torch.from_numpy(array) for name, array in self.weights.items()})
        return module

    @cached_property
    def _module(self) -> "Estimator":
        return self.build().eval()
