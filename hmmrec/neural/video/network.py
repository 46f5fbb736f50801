"""A 3D-ResNet as part of a front end."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
lazy import torch

from hmmrec.features.sequences import Recording
from hmmrec.files import replacing, stamp
from hmmrec.neural.stored import StoredNetwork
from hmmrec.neural.video.clips import Clips
from hmmrec.neural.video.options import CLIP_FRAMES, CLIP_STRIDE, ClipOptions
lazy from hmmrec.neural.video.folded import Folded
lazy from hmmrec.neural.video.resnet import ResNet3d

_BATCH_PIXELS = 16 * 64 * 64  # of one frame from each clip: enough to use each weight often, and still near the cache


@dataclass(frozen=True, eq=False)
class ClipNetwork(StoredNetwork):
    options: ClipOptions
    pool: bool = True

    def __call__(self, video: Path, most_clips: int) -> Recording:
        clips, step = Clips(video, self.options, most_clips), self.options.step
        rows = self.of_clips(iter(clips))
        return Recording(rows, clips.frames, step * (CLIP_FRAMES - CLIP_STRIDE) / 2, step * CLIP_STRIDE)

    def of_clips(self, clips: Iterator[np.ndarray]) -> np.ndarray:
        size = max(_BATCH_PIXELS // self.options.size**2, 1)
        return np.concatenate([self.features(np.stack(batch)) for batch in batched(clips, size)])

    def features(self, clips: np.ndarray) -> np.ndarray:
        with self._running() as module:
            return module(torch.from_numpy(clips)).numpy()

    @cached_property
    def _module(self) -> Any:
        plain = self.build()
        return Folded(plain)

    def _new(self) -> Any:
        return ResNet3d(self.options.width, self.pool)


@dataclass(frozen=True)
class StoringNetwork:
    """Keeps each video's features in a folder, under a name that changes with the video and with the network."""

    network: ClipNetwork
    folder: Path

    def __call__(self, video: Path, most_clips: int) -> Recording:
        stamps = [stamp(path) for path in (sorted(video.glob("*")) if video.is_dir() else [video])]
        path = self.folder / f"{hashlib.sha256(repr((self._identity, stamps)).encode()).hexdigest()[:32]}.npz"
        with suppress(Exception), np.load(path) as stored:  # what is absent or damaged is made again
            if len(rows := stored["rows"]) <= most_clips:
                return Recording(rows, *(stored[name].item() for name in Recording._fields[1:]))
        recording = self.network(video, most_clips)
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            np.savez(scratch, allow_pickle=False, **recording._asdict())
        return recording

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        network = self.network
        return (
            network.options,
            network.pool,
            [zlib.crc32(array.tobytes()) for _, array in sorted(network.weights.items())],
        )
