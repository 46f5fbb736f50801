"""The posterior estimator: a front, an encoder, a bottleneck and a softmax over the HMM's states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from hmmrec.features.windows import COLUMNS_A_FRAME
from hmmrec.neural.encoders import encoded
from hmmrec.neural.fronts import entry
from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.registry import encoder_named
from hmmrec.neural.tensors import in_steps


class Estimator(nn.Module):
    def __init__(self, options: NetworkOptions, inputs: int, states: int) -> None:
        super().__init__()
        self.options, conv = options, options.front == "conv"
        self.rows_a_frame = COLUMNS_A_FRAME if conv else 1
        self.entry = entry(options, inputs)
        self.encoder = encoder_named(options.encoder)(options)
        self.dropout = nn.Dropout(options.dropout)
        self.bottleneck = nn.Linear(options.width, options.bottleneck * options.step // options.stride)
        self.output = nn.Linear(options.bottleneck, states)

    def forward(self, lines: Sequence[np.ndarray], multiple: int = 1) -> torch.Tensor:
        """The bottleneck's values, as lines x frames x width. The lines are padded to a multiple of that many steps."""
        rows = self.rows_a_frame * self.options.step
        padded, lengths = in_steps(lines, rows, multiple, self.output.weight.device)
        steps = encoded(self.encoder, self.entry(padded), lengths)
        return self.bottleneck(self.dropout(steps)).reshape(len(lines), -1, self.options.bottleneck)

    def log_posteriors(self, bottleneck: torch.Tensor) -> torch.Tensor:
        return self.output(bottleneck).float().log_softmax(-1)

    def frames_of(self, line: np.ndarray) -> int:
        return -(-len(line) // (self.rows_a_frame * self.options.stride))
