"""The fronts: each turns padded lines into batch x steps x `outputs`."""

from typing import Any

import torch
from torch import nn

from hmmrec.features.windows import COLUMNS_A_FRAME
from hmmrec.neural.options import NetworkOptions

_CONV_COLUMNS, _CONV_ROWS = 4, 8  # what one cell of the convolutions' output stands for


def entry(options: NetworkOptions, inputs: int) -> nn.Module:
    """The front that the options name, brought to the encoder's width."""
    front: Any = {"conv": _Convolutions, "windows": _Stacked, "pooled": _Pooled}[options.front](options, inputs)
    return nn.Sequential(front, nn.Linear(front.outputs, options.width), nn.LayerNorm(options.width))


class _Stacked(nn.Module):
    def __init__(self, options: NetworkOptions, inputs: int) -> None:
        super().__init__()
        self.outputs = options.step * inputs

    def forward(self, lines: torch.Tensor) -> torch.Tensor:
        return lines.reshape(len(lines), -1, self.outputs)


class _Pooled(nn.Module):
    """A perceptron looks at each frame by itself, so a frame in which a tracker slipped does not spoil its step."""

    def __init__(self, options: NetworkOptions, inputs: int) -> None:
        super().__init__()
        width, self.step, self.outputs = options.width, options.step, 2 * options.width
        self.layers = nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())

    def forward(self, lines: torch.Tensor) -> torch.Tensor:
        frames = self.layers(lines).unflatten(1, (-1, self.step))
        return torch.cat([frames.amax(2), frames.mean(2)], 2)


class _Convolutions(nn.Module):
    def __init__(self, options: NetworkOptions, inputs: int) -> None:
        super().__init__()
        first, last = options.channels, 4 * options.channels
        self.outputs = COLUMNS_A_FRAME * options.step // _CONV_COLUMNS * -(-inputs // _CONV_ROWS) * last
        self.down = nn.Sequential(
            _layer(1, first, 5, 2), _layer(first, 2 * first, 3, 2), _layer(2 * first, last, 3, (1, 2))
        )
        self.blocks = nn.ModuleList(_layer(last, last, 3, 1) for _ in range(options.blocks))
        self.to(memory_format=torch.channels_last)

    def forward(self, lines: torch.Tensor) -> torch.Tensor:
        cells = self.down(lines[..., None].permute(0, 3, 1, 2))
        for block in self.blocks:
            cells = cells + block(cells)
        return cells.permute(0, 2, 3, 1).reshape(len(lines), -1, self.outputs)


def _layer(inputs: int, outputs: int, size: int, stride: int | tuple[int, int]) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))
