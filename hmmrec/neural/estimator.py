"""The posterior estimator: a front, an encoder, a bottleneck and a softmax over the HMM's states."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from hmmrec.errors import HmmrecError
from hmmrec.features.windows import COLUMNS_A_FRAME
from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.registry import encoder_named

_CONV_COLUMNS, _CONV_ROWS = 4, 8  # what one cell of the convolutional front's output stands for


class Estimator(nn.Module):
    def __init__(self, options: NetworkOptions, inputs: int, states: int) -> None:
        super().__init__()
        self.options, conv = options, options.front == "conv"
        self.rows_a_frame = COLUMNS_A_FRAME if conv else 1
        self.front = _Convolutions(options) if conv else nn.Identity()
        cells = COLUMNS_A_FRAME * options.step // _CONV_COLUMNS * -(-inputs // _CONV_ROWS)
        stacked = cells * 4 * options.channels if conv else options.step * inputs
        self.entry = nn.Sequential(nn.Linear(stacked, options.width), nn.LayerNorm(options.width))
        self.encoder = encoder_named(options.encoder)(options)
        self.dropout = nn.Dropout(options.dropout)
        self.bottleneck = nn.Linear(options.width, options.bottleneck * options.step // options.stride)
        self.output = nn.Linear(options.bottleneck, states)

    def forward(self, lines: Sequence[np.ndarray], multiple: int = 1) -> torch.Tensor:
        """The bottleneck's values, as lines x frames x width. Zeros pad the lines to a multiple of that many steps."""
        rows, device = self.rows_a_frame * self.options.step, self.output.weight.device
        lengths = [-(-len(line) // rows) for line in lines]
        time = -(-max(lengths) // multiple) * multiple
        padded = np.zeros((len(lines), time * rows, lines[0].shape[1]), np.float32)
        for row, line in zip(padded, lines):
            row[: len(line)] = line
        steps = self.entry(self.front(torch.from_numpy(padded).to(device)).reshape(len(lines), time, -1))
        encoded = self.encoder(steps, torch.tensor(lengths, device=device))
        if getattr(encoded, "shape", None) != steps.shape:
            raise HmmrecError(f"the encoder {self.options.encoder!r} must return one tensor of its input's shape")
        return self.bottleneck(self.dropout(encoded)).reshape(len(lines), -1, self.options.bottleneck)

    def log_posteriors(self, bottleneck: torch.Tensor) -> torch.Tensor:
        return self.output(bottleneck).float().log_softmax(-1)

    def frames_of(self, line: np.ndarray) -> int:
        return -(-len(line) // (self.rows_a_frame * self.options.stride))

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}


class _Convolutions(nn.Module):
    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        first, last = options.channels, 4 * options.channels
        self.down = nn.Sequential(
            _layer(1, first, 5, 2), _layer(first, 2 * first, 3, 2), _layer(2 * first, last, 3, (1, 2))
        )
        self.blocks = nn.ModuleList(_layer(last, last, 3, 1) for _ in range(options.blocks))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, lines: torch.Tensor) -> torch.Tensor:
        cells = self.down(lines[..., None].permute(0, 3, 1, 2))
        for block in self.blocks:
            cells = cells + block(cells)
        return cells.permute(0, 2, 3, 1)


def _layer(inputs: int, outputs: int, size: int, stride: int | tuple[int, int]) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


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
