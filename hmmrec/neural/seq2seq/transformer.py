"""The encoder-decoder. A token is a gloss's number from 1; END also starts a sentence, and pads it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from hmmrec.neural.attention import KeysAndValues, SelfAttention, attend, feed_forward, heads_for, in_heads
from hmmrec.neural.encoders import encoded
from hmmrec.neural.fronts import entry
from hmmrec.neural.registry import encoder_named
from hmmrec.neural.seq2seq.options import TranslatorOptions
from hmmrec.neural.tensors import in_steps

END = 0


class Memory(NamedTuple):
    """What the decoder sees of some recordings. Each layer's keys and values are found once."""

    steps: torch.Tensor
    lengths: torch.Tensor
    visible: torch.Tensor
    layers: list[KeysAndValues]


class Seq2seq(nn.Module):
    def __init__(self, options: TranslatorOptions, inputs: int, tokens: int) -> None:
        super().__init__()
        self.options, width = options, options.width
        self.entry = entry(options.of_encoder, inputs)
        self.encoder = encoder_named(options.encoder)(options.of_encoder)
        self.aligned = nn.Linear(width, tokens)  # names the gloss at each step, which only training asks
        self.embedding, self.dropout = nn.Embedding(tokens, width), nn.Dropout(options.dropout)
        self.layers = nn.ModuleList(_DecoderLayer(options) for _ in range(options.decoder_layers))
        self.norm, self.output = nn.LayerNorm(width), nn.Linear(width, tokens)

    def encode(self, recordings: Sequence[np.ndarray], multiple: int = 1) -> Memory:
        padded, lengths = in_steps(recordings, self.options.step, multiple, self.output.weight.device)
        steps = encoded(self.encoder, self.dropout(_with_positions(self.entry(padded), 0)), lengths)
        visible = torch.arange(steps.shape[1], device=steps.device) < lengths[:, None]
        return Memory(steps, lengths, visible[:, None, None], [layer.remember(steps) for layer in self.layers])  # type: ignore[operator]

    def forward(self, tokens: torch.Tensor, memory: Memory, cache: list[KeysAndValues] | None = None) -> torch.Tensor:
        """Log probabilities of the token after each. Each recording has as many rows of `tokens` as any other.

        With a `cache`, `tokens` is only the newest column; the cache stands for the earlier ones, and takes it in.
        """
        past = list(cache or [()] * len(self.layers))
        states = self.dropout(_with_positions(self.embedding(tokens), past[0][0].shape[2] if past[0] else 0))
        for number, layer in enumerate(self.layers):
            states, past[number] = layer(states, past[number], memory.layers[number], memory.visible)
        if cache is not None:
            cache[:] = past
        return self.output(self.norm(states)).float().log_softmax(-1)


class _DecoderLayer(nn.Module):
    def __init__(self, options: TranslatorOptions) -> None:
        super().__init__()
        width, self.dropout, self.heads = options.width, nn.Dropout(options.dropout), heads_for(options.width)
        self.own = SelfAttention(width)
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.memory, self.join, self.feed = nn.Linear(width, 2 * width), nn.Linear(width, width), feed_forward(width)

    def remember(self, steps: torch.Tensor) -> KeysAndValues:
        return in_heads(self.memory(steps), 2, self.heads)

    def forward(
        self, states: torch.Tensor, past: KeysAndValues, memory: KeysAndValues, visible: torch.Tensor
    ) -> tuple[torch.Tensor, KeysAndValues]:
        attended, seen = self.own(states, None, past)
        states = states + self.dropout(attended)
        # All sentences of a recording ask as one long row, so that its keys and values are never copied.
        (query,) = in_heads(self.query(states).reshape(len(visible), -1, states.shape[2]), 1, self.heads)
        attended = attend(query, memory[0], memory[1], visible)
        states = states + self.dropout(self.join(attended).view_as(states))
        return states + self.dropout(self.feed(states)), seen


def _with_positions(steps: torch.Tensor, first: int) -> torch.Tensor:
    """Plus the sines and cosines of Vaswani et al. (2017)."""
    count, width = steps.shape[1:]
    rates = torch.exp(torch.arange(0, width, 2, device=steps.device) * (-math.log(10_000) / width))
    angles = torch.arange(first, first + count, device=steps.device)[:, None] * rates
    return steps + torch.cat([angles.sin(), angles.cos()], 1)
