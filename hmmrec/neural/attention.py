"""The parts of a Transformer's layers. torch's own layers have no cache, and keep time x time weights in memory."""

import torch
from torch import nn

KeysAndValues = tuple[torch.Tensor, ...]
_HEAD_WIDTH = 64


class SelfAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads, self.join = heads_for(width), nn.Linear(width, width)
        self.split = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))

    def forward(
        self, steps: torch.Tensor, visible: torch.Tensor | None, past: KeysAndValues = ()
    ) -> tuple[torch.Tensor, KeysAndValues]:
        """Without `visible`, a step sees those up to itself. With a `past`, `steps` is the one that follows it."""
        query, key, value = in_heads(self.split(steps), 3, self.heads)
        if past:
            key, value = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        return self.join(attend(query, key, value, visible, visible is None and not past)), (key, value)


def feed_forward(width: int) -> nn.Module:
    return nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))


def heads_for(width: int) -> int:
    return next(heads for heads in range(max(width // _HEAD_WIDTH, 2), 0, -1) if width % heads == 0)


def in_heads(steps: torch.Tensor, parts: int, heads: int) -> tuple[torch.Tensor, ...]:
    """That many tensors of batch x heads x time x the rest."""
    return steps.unflatten(-1, (parts, heads, -1)).permute(2, 0, 3, 1, 4).unbind()


def attend(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, visible: torch.Tensor | None, causal: bool = False
) -> torch.Tensor:
    """With the heads joined again. On a CPU, bfloat16 would take several times as long."""
    parts = [part.float() if part.is_cpu else part for part in (query, key, value)]
    with torch.autocast("cpu", enabled=False):
        attended = nn.functional.scaled_dot_product_attention(parts[0], parts[1], parts[2], visible, is_causal=causal)
    return attended.transpose(1, 2).flatten(2)
