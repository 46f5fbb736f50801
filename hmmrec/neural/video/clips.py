"""Cutting a video into clips, with only one clip's frames in memory."""

from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from hmmrec.corpus.video import frames_in
from hmmrec.errors import LineError
from hmmrec.neural.video.options import CLIP_FRAMES, CLIP_STRIDE, ClipOptions


@dataclass
class Clips:
    """Iterates over frames x rows x columns x RGB, as bytes. By then `frames` is the video's length."""

    path: Path
    options: ClipOptions
    most: int
    starts: Container[int] | None = None  # of the clips that are wanted, if not the usual ones; in steps
    view: tuple[float, float, float] = (1.0, 0.0, 0.0)  # the crop's zoom, and its shifts in shares of its side
    frames: int = 0

    def __iter__(self) -> Iterator[np.ndarray]:
        step, starts, recent = self.options.step, self.starts, deque[np.ndarray](maxlen=CLIP_FRAMES)
        most_frames = step * (CLIP_STRIDE * (self.most - 1) + CLIP_FRAMES)
        for number, frame in enumerate(frames_in(self.path, most_frames)):
            self.frames, (taken, skipped) = number + 1, divmod(number, step)
            first = taken + 1 - CLIP_FRAMES
            if not skipped and (starts is None or any(start in starts for start in range(first, taken + 1))):
                recent.append(self._cropped(frame()))
                if first >= 0 and (first % CLIP_STRIDE == 0 if starts is None else first in starts):
                    yield np.stack(recent)
        if self.frames < (needed := step * (CLIP_FRAMES - 1) + 1):
            raise LineError(f"{self.path} has {self.frames} frames, and one clip needs {needed}")

    def _cropped(self, image: Image.Image) -> np.ndarray:
        zoom, *shifts = self.view
        side = min(image.size) * min(self.options.crop * zoom, 1)
        left, top = (
            np.clip((full - side) / 2 + side * shift, 0, full - side) for full, shift in zip(image.size, shifts)
        )
        box = left, top, min(left + side, image.width), min(top + side, image.height)
        return np.asarray(image.resize((self.options.size,) * 2, Image.Resampling.BILINEAR, box))
