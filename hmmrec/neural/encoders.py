"""The encoders: each maps batch x time x width to the same shape. A line's steps from `lengths` on are padding."""

import torch
from torch import nn

from hmmrec.errors import HmmrecError
from hmmrec.neural.attention import SelfAttention, feed_forward
from hmmrec.neural.options import NetworkOptions

_MLP_CONTEXT, _POSITION_CONTEXT = 5, 9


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
        steps = (steps.float() if steps.is_cuda else steps).transpose(0, 1)
        for layer in self.layers:
            with torch.autocast("cuda", enabled=False):  # cuDNN would take float16, whose small gradients vanish
                steps = layer(self.dropout(steps))[0] + 0.5 * steps
        return steps.transpose(0, 1)


class Transformer(nn.Module):
    """A convolution tells each step what lies around it, so that it serves lines longer than any in training."""

    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        width = options.width
        self.position = nn.Conv1d(width, width, _POSITION_CONTEXT, padding="same", groups=width // 8)
        self.layers = nn.ModuleList(_EncoderLayer(options) for _ in range(options.layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, steps: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        real = torch.arange(steps.shape[1], device=steps.device) < lengths[:, None]
        steps = steps + nn.functional.gelu(self.position((steps * real[..., None]).mT).mT)
        for layer in self.layers:
            steps = layer(steps, real[:, None, None])
        return self.norm(steps)


class _EncoderLayer(nn.Module):
    def __init__(self, options: NetworkOptions) -> None:
        super().__init__()
        self.attention, self.feed = SelfAttention(options.width), feed_forward(options.width)
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, steps: torch.Tensor, visible: torch.Tensor) -> torch.Tensor:
        steps = steps + self.dropout(self.attention(steps, visible)[0])
        return steps + self.dropout(self.feed(steps))


def encoded(encoder: nn.Module, steps: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    """Through any encoder, a user's too."""
    result = encoder(steps, lengths)
    if getattr(result, "shape", None) != steps.shape:
        raise HmmrecError(f"the encoder {type(encoder).__name__} must return one tensor of its input's shape")
    return result
