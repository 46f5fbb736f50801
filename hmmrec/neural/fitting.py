"""Gradient steps on a posterior estimator. The caller supplies lines and targets as plain arrays."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch

from hmmrec.emissions.statistics import Occupancy
from hmmrec.errors import HmmrecError
from hmmrec.neural.estimator import on_threads, seeded
from hmmrec.neural.network import Network
from hmmrec.neural.optimiser import Optimiser
from hmmrec.neural.options import FittingOptions

Teach = Callable[[list[np.ndarray]], Sequence[Occupancy]]
_STEPS_A_SHAPE = 8  # torch prepares its kernels once for each shape


class Fitter:
    def __init__(self, network: Network, options: FittingOptions) -> None:
        self.device, self._start = device_named(options.device), network
        self._module = network.build().to(self.device).train()
        self._precision = precision_on(self.device) if options.bfloat16 else torch.float32
        self._optimiser = Optimiser(self._module, [self._module.output.weight], options.weight_decay, self._precision)

    @contextmanager
    def working(self, threads: int, seed: int) -> Iterator[None]:
        with on_threads(threads), seeded(seed, self.device):
            try:
                yield
            except torch.OutOfMemoryError as error:
                raise HmmrecError(f"{self.device} is out of memory; lower neural.batch") from error

    def step(self, lines: Sequence[np.ndarray], teach: Teach, rate: float) -> float:
        """Lower  -sum of weight * log p(state | frame),  and return its mean over the frames.

        `teach` sees each line's log posteriors and names the terms, so any criterion is a choice of weights.
        """
        module = self._module
        with torch.autocast(self.device.type, enabled=self._precision != torch.float32, dtype=torch.bfloat16):
            scores = module.log_posteriors(module(lines, _STEPS_A_SHAPE))
        seen = [line[: module.frames_of(inputs)] for line, inputs in zip(scores.detach().cpu().numpy(), lines)]
        targets = teach(seen)
        cells = [
            (n * scores.shape[1] + own.frames.astype(int)) * scores.shape[2] + own.states
            for n, own in enumerate(targets)
        ]
        chosen, weights = (
            torch.from_numpy(np.concatenate(part)).to(self.device) for part in (cells, [own.weights for own in targets])
        )
        loss = -(scores.flatten().index_select(0, chosen) * weights).sum() / sum(map(len, seen))
        if not loss.isfinite():
            raise HmmrecError("the network's training has diverged; lower neural.learning_rate")
        self._optimiser.descend(loss, rate)
        return loss.item()

    def network(self) -> Network:
        return replace(self._start, weights=self._module.arrays())

    def optimiser_state(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self._optimiser.state().items()}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self._optimiser.restore({name: torch.from_numpy(array) for name, array in state.items()})


def precision_on(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it, which about halves the time."""
    if device.type == "cpu":
        native = torch.cpu._is_avx512_bf16_supported()
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32


def device_named(name: str) -> torch.device:
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise HmmrecError(f"torch cannot use the device {name!r}: {str(error).splitlines()[0]}") from error
