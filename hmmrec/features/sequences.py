"""The front end for signing: tracked points or a video's clips, whitened and brought to a set pace."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self

import numpy as np
from scipy import ndimage

from hmmrec.corpus.recordings import is_video, load_sequence
from hmmrec.errors import LineError
from hmmrec.features.distortion import distort_values, uneven_pace
from hmmrec.features.frontend import MAX_FRAMES, FrontEnd
from hmmrec.options import Options, ranged
from hmmrec.text.bidi import Direction

_FARTHEST = 10  # standard deviations; a tracker's slips go no further
_FEWEST_FRAMES = 4
_SPARSE = 2  # frames a row, from which rows are far apart even if nothing slipped
_JUMP = 0.5  # the mean square of the change


@dataclass(frozen=True)
class SequenceOptions(Options):
    frames_per_gloss: float = ranged(20.0, 8, 100)
    components: int = ranged(128, 1, 2048)
    deltas: int = ranged(1, 0, 2)
    centre: Literal["no", "yes", "both"] = "no"


class Recording(NamedTuple):
    """Row r stands for the source's frames from `first + r * step` to just before the next row's."""

    rows: np.ndarray
    frames: int
    first: float = 0.0
    step: float = 1.0


class ClipReader(Protocol):
    def __call__(self, video: Path, most_clips: int) -> Recording: ...


def load_recording(given: Any, video: ClipReader | None, most_rows: int = 50 * MAX_FRAMES) -> Recording:
    if isinstance(given, np.ndarray) or not is_video(given):
        rows = load_sequence(given, most_rows)
        return Recording(rows, len(rows))
    if video is None:
        raise LineError(f"{given} is a video, but the model reads features from .npy files")
    return video(Path(given), most_rows)


@dataclass(frozen=True)
class SequenceFrontEnd(FrontEnd[Recording]):
    columns_a_window: ClassVar[int] = 1
    options: SequenceOptions
    frames_per_row: float
    mean: np.ndarray
    whitening: np.ndarray  # the numbers of a row x those of a column
    video: ClipReader | None = None

    @property
    def blank(self) -> np.ndarray:
        return np.zeros((_FEWEST_FRAMES, self.whitening.shape[1]), np.float32)

    @property
    def windows_a_unit(self) -> float:
        return self.options.frames_per_gloss / 2

    def load(self, given: Any, direction: Direction) -> Recording:
        recording = load_recording(given, self.video, int(MAX_FRAMES / self.frames_per_row))
        if (width := recording.rows.shape[1]) != len(self.mean):
            raise LineError(f"the features have {width} numbers a frame, and the model's have {len(self.mean)}")
        return recording

    def normalised(self, source: Recording) -> np.ndarray:
        rows = ((source.rows - self.mean) @ self.whitening).clip(-_FARTHEST, _FARTHEST).astype(np.float32)
        rate = (count := self._frames_of(source)) / len(rows)
        return self._between_rows(rows, (np.arange(count) + 0.5) / rate - 0.5)

    def windows(self, normalised: np.ndarray) -> np.ndarray:
        """The values, those less the sentence's mean, or both; then their slopes."""
        centred, slopes = normalised - normalised.mean(0), [normalised]
        for _ in range(self.options.deltas):
            slopes.append(ndimage.correlate1d(slopes[-1], [-0.4, -0.6, 0, 0.6, 0.4], axis=0, mode="nearest"))
        values = {"no": [normalised], "yes": [centred], "both": [normalised, centred]}[self.options.centre]
        return np.hstack([*values, *slopes[1:]])

    def finer(self, factor: float) -> Self:
        return replace(self, frames_per_row=factor * self.frames_per_row)

    def copies(
        self, source: Recording, count: int, random: np.random.Generator, strength: float
    ) -> Iterator[np.ndarray]:
        normalised = self.normalised(source)
        return (self.from_canvas(normalised, random, strength)[0] for _ in range(count))

    def canvas(self, source: Recording) -> np.ndarray:
        return self.normalised(source).astype(np.float16)

    def from_canvas(
        self, canvas: np.ndarray, random: np.random.Generator, strength: float
    ) -> tuple[np.ndarray, np.ndarray]:
        places = uneven_pace(len(canvas), self.options.frames_per_gloss, random, strength)
        return distort_values(self._between_rows(canvas.astype(np.float32), places), random, strength), places

    def boxes(self, source: Recording, bounds: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        rows = np.minimum(self.stride * bounds / self._frames_of(source), 1) * len(source.rows)
        edges, zeros = source.first + source.step * rows, np.zeros(len(gaps))
        return np.column_stack([edges[:-1], edges[1:], zeros, zeros])

    def extent(self, source: Recording) -> tuple[int, int]:
        return source.frames, 0

    def _frames_of(self, source: Recording) -> int:
        return max(math.ceil(len(source.rows) * self.frames_per_row), _FEWEST_FRAMES)

    def _between_rows(self, rows: np.ndarray, places: np.ndarray) -> np.ndarray:
        """A blend of two frames is no real pose if the tracker slipped in one, so frames far apart are not blended."""
        places = places.clip(0, len(rows) - 1)
        before = places.astype(int)
        share, change = (places - before).astype(np.float32), rows.take(before + 1, 0, mode="clip") - rows[before]
        if self.frames_per_row < _SPARSE:
            share = np.where(np.square(change).mean(1) > _JUMP, share.round(), share)
        return rows[before] + share[:, None] * change
