"""The shape of a network, which its model keeps, and how one is trained."""

from dataclasses import dataclass
from typing import Literal

from hmmrec.errors import HmmrecError
from hmmrec.options import Options, ranged


@dataclass(frozen=True)
class NetworkOptions(Options):
    """The encoder takes one step for `step` frames of the front end, and the HMM gets one frame for `stride`."""

    encoder: str = "blstm"
    front: Literal["conv", "windows", "pooled"] = "conv"
    channels: int = ranged(16, 1, 128)
    blocks: int = ranged(1, 0, 16)
    width: int = ranged(256, 8, 2048)
    layers: int = ranged(2, 1, 24)
    bottleneck: int = ranged(128, 2, 1024)
    dropout: float = ranged(0.1, 0, 0.9)
    step: int = ranged(4, 1, 16)
    stride: int = ranged(2, 1, 4)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % 8:
            raise HmmrecError(f"width must be a multiple of 8, not {self.width}")
        if self.step % self.stride or (self.front == "conv" and self.step % 2):
            raise HmmrecError(f"step must be a multiple of stride, and even with the conv front, not {self.step}")


@dataclass(frozen=True)
class FittingOptions(Options):
    """None stands for a value that follows the data."""

    epochs: float | None = ranged(None, 0.01, 10_000)
    batch: int = ranged(12, 1, 1024)
    learning_rate: float = ranged(0.015, 1e-6, 1)
    weight_decay: float = ranged(0.05, 0, 10)
    distortion: float = ranged(1.0, 0, 2)
    pieces: float = ranged(0.5, 0, 1)
    realign: bool = True
    sequence: Literal["bmmi", "mpe", "none"] = "bmmi"
    patience: int = ranged(5, 1, 1000)
    confidence: float = ranged(0.85, 0, 1)
    frames_per_state: float = ranged(2.2, 1, 20)
    seed: int = ranged(0, 0, 2**31)
    device: str = "auto"
    bfloat16: bool = True
    alpha: float | None = ranged(None, 0, 2)
    tandem: Literal["bottleneck", "posteriors"] = "bottleneck"
