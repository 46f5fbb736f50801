"""Between torch and the rest: arrays, batches, threads, seeds and devices."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from hmmrec.errors import HmmrecError


def arrays_of(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def in_steps(
    lines: Sequence[np.ndarray], rows: int, multiple: int, device: torch.device
) -> tuple[torch.Tensor, torch.Tensor]:
    """The lines, padded with their last rows to a `multiple` of steps of `rows` rows; and their lengths in steps."""
    lengths = [-(-len(line) // rows) for line in lines]
    padded = np.empty((len(lines), -(-max(lengths) // multiple) * multiple * rows, lines[0].shape[1]), np.float32)
    for row, line in zip(padded, lines):
        row[: len(line)], row[len(line) :] = line, line[-1]
    return torch.from_numpy(padded).to(device), torch.tensor(lengths, device=device)


@contextmanager
def on_threads(count: int) -> Iterator[None]:
    if (before := torch.get_num_threads()) == count:  # setting it drops the kernels that torch has prepared
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """The caller's own random numbers go on undisturbed."""
    with torch.random.fork_rng([device] if device and device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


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
