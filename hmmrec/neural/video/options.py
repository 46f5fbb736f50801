"""How clips are cut and how wide their network is, which its model keeps; and how that network is trained."""

from dataclasses import dataclass

from hmmrec.options import Options, ranged

CLIP_FRAMES, CLIP_STRIDE = 8, 4


@dataclass(frozen=True)
class ClipOptions(Options):
    size: int = ranged(224, 16, 512)
    crop: float = ranged(1.0, 0.1, 1)
    step: int = ranged(1, 1, 16)
    width: int = ranged(64, 2, 128)


@dataclass(frozen=True)
class VideoOptions(ClipOptions):
    weights: str | None = None
    rounds: int = ranged(2, 0, 100)
    epochs: float = ranged(2.0, 0.01, 10_000)
    batch: int = ranged(16, 2, 1024)
    learning_rate: float = ranged(0.0006, 1e-6, 1)
    store: str | None = None
