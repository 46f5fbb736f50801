"""A posterior estimator as part of a front end."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.stored import StoredNetwork
lazy from hmmrec.neural.estimator import Estimator

_OUTPUT_LAYER = ("output.weight", "output.bias")


@dataclass(frozen=True, eq=False)
class Network(StoredNetwork):
    options: NetworkOptions
    inputs: int  # the numbers in a column, or in a window
    states: int
    output: Literal["bottleneck", "posteriors"] = "posteriors"

    @property
    def stride(self) -> int:
        return self.options.stride

    @property
    def reads_windows(self) -> bool:
        return self.options.front != "conv"

    @property
    def outputs(self) -> int:
        return self.states if self.output == "posteriors" else self.options.bottleneck

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        with self._running() as module:
            frames = module([inputs])[0, : module.frames_of(inputs)]
            return (module.log_posteriors(frames) if self.output == "posteriors" else frames).numpy()

    def of_states(self, states: np.ndarray) -> Network:
        """With one output for each of these old ones."""
        outputs = {name: self.weights[name][states] for name in _OUTPUT_LAYER}
        return replace(self, states=len(states), weights={**self.weights, **outputs})

    def _new(self) -> Any:
        return Estimator(self.options, self.inputs, self.states)
