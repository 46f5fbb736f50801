"""The encoders: each maps batch x time x width to the same shape. A line's steps from `lengths` on are padding."""

import torch
from torch import nn

from hmmrec.neural.options import NetworkOptions

_MLP_CONTEXT, _POSITION_CONTEXT, _HEAD_WIDTH = 5, 9, 64


class Mlp(nn.Module):
    """A perceptron over each step and its two neighbours on either side."""

    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        hidden = 2 * options.width
        self.spliced = nn.Conv1d(options.width, hidden, _MLP_CONTEXT, padding="same")
        sizes = [hidden] * (options.layers - 1) + [options.width]
        self.layers = nn.Sequential(
            *(part for size in sizes for part in (nn.ReLU(), nn.Dropout(options.dropout), nn.Linear(hidden, size))),
            nn.ReLU(),
        )

    def forward(self, steps: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        return self.layers(self.spliced(steps.mT).mT)


class Blstm(nn.Module):
    """It reads the padding like any other paper: packed sequences would take several times as long on a CPU."""

    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        self.dropout = nn.Dropout(options.dropout)
        self.layers = nn.ModuleList(
            nn.LSTM(options.width, options.width // 2, bidirectional=True) for _ in range(options.layers)
        )

    def forward(self, steps: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        steps = steps.transpose(0, 1)
        for layer in self.layers:
            steps = layer(self.dropout(steps))[0] + 0.5 * steps
        return steps.transpose(0, 1)


class Transformer(nn.Module):
    """A convolution tells each step what lies around it, so that it serves lines longer than any in training."""

    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        width = options.width
        self.position = nn.Conv1d(width, width, _POSITION_CONTEXT, padding="same", groups=width // 8)
        self.layers = nn.ModuleList(_SelfAttention(options) for _ in range(options.layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, steps: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        real = torch.arange(steps.shape[1], device=steps.device) < lengths[:, None]
        steps = steps + nn.functional.gelu(self.position((steps * real[..., None]).mT).mT)
        for layer in self.layers:
            steps = layer(steps, real[:, None, None])
        return self.norm(steps)


class _SelfAttention(nn.Module):
    """torch's own layer drops attention weights, and then keeps all time x time of them in memory."""

    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        width, self.dropout = options.width, nn.Dropout(options.dropout)
        self.heads = next(heads for heads in range(max(width // _HEAD_WIDTH, 2), 0, -1) if width % heads == 0)
        self.split = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.join = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, steps: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        query, key, value = self.split(steps).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(query, key, value, visible)
        steps = steps + self.dropout(self.join(attended.transpose(1, 2).flatten(2)))
        return steps + self.dropout(self.feed(steps))
