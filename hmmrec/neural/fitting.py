"""Gradient steps. The caller supplies inputs and targets as plain arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import nn

from hmmrec.emissions.statistics import Occupancy
from hmmrec.errors import HmmrecError
from hmmrec.neural.network import Network
from hmmrec.neural.optimiser import Optimiser
from hmmrec.neural.options import FittingOptions
from hmmrec.neural.tensors import arrays_of, device_named, on_threads, precision_on, seeded

Teach = Callable[[list[np.ndarray]], Sequence[Occupancy]]
_STEPS_A_SHAPE = {"conv": 8, "windows": 2, "pooled": 2}  # torch prepares its kernels once for each shape


class Fitter:
    def __init__(self, module: nn.Module, options: FittingOptions, outer: Sequence[torch.Tensor] | None = None) -> None:
        """AdamW moves the `outer` matrices, or else all."""
        self.device = device_named(options.device)
        self.module: Any = module.to(self.device).train()
        self._precision = precision_on(self.device) if options.bfloat16 else torch.float32
        outer = list(module.parameters()) if outer is None else outer
        self._optimiser = Optimiser(module, outer, options.weight_decay, self._precision)

    @contextmanager
    def working(self, threads: int, seed: int) -> Iterator[None]:
        with on_threads(threads), seeded(seed, self.device):
            try:
                yield
            except torch.OutOfMemoryError as error:
                raise HmmrecError(f"{self.device} is out of memory; choose a smaller batch") from error

    def weights(self) -> dict[str, np.ndarray]:
        return arrays_of(self.module)

    def optimiser_state(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._optimiser.state().items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self._optimiser.restore({name: torch.from_numpy(array) for name, array in state.items()})

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, enabled=self._precision != torch.float32, dtype=torch.bfloat16)

    def _descend(self, loss: torch.Tensor, rate: float) -> float:
        if not loss.isfinite():
            raise HmmrecError("the network's training has diverged; choose a lower learning_rate")
        self._optimiser.descend(loss, rate)
        return loss.item()


class EstimatorFitter(Fitter):
    def __init__(self, network: Network, options: FittingOptions) -> None:
        module = network.build()
        super().__init__(module, options, [module.output.weight])

    def step(self, lines: Sequence[np.ndarray], teach: Teach, rate: float) -> float:
        """Lower  -sum of weight * log p(state | frame),  and return its mean over the frames.

        `teach` sees each line's log posteriors and names the terms, so any criterion is a choice of weights.
        """
        module = self.module
        with self._autocast():
            scores = module.log_posteriors(module(lines, _STEPS_A_SHAPE[module.options.front]))
        seen = [line[: module.frames_of(inputs)] for line, inputs in zip(scores.detach().cpu().numpy(), lines)]
        targets = teach(seen)
        cells = [
            (n * scores.shape[1] + own.frames.astype(int)) * scores.shape[2] + own.states
            for n, own in enumerate(targets)
        ]
        chosen, weights = (
            torch.from_numpy(np.concatenate(part)).to(self.device) for part in (cells, [own.weights for own in targets])
        )
        return self._descend(-(scores.flatten().index_select(0, chosen) * weights).sum() / sum(map(len, seen)), rate)
