"""The front end: from a measured line to frames, and from frames back to the image."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from hmmrec.errors import LineError
from hmmrec.features.blur import blur
from hmmrec.features.columns import Columns, resample
from hmmrec.features.distortion import distort_columns, distort_strokes
from hmmrec.features.edges import edge_windows
from hmmrec.features.measured_line import MeasuredLine
from hmmrec.features.projection import Projection
from hmmrec.features.windows import COLUMNS_A_FRAME, Placement, Reposition, frame_columns, pixel_windows, place_windows
from hmmrec.options import Options, ranged

MAX_FRAMES = 20_000
_MARGIN_FRAMES = 3
_SPREADS_HIGH = 7.5
_BLUR = 0.4  # of the distance between samples, against aliasing
_THRESHOLDS = {"pixels": 0.4, "edges": 0.2}


@dataclass(frozen=True)
class FeatureOptions(Options):
    values: Literal["edges", "pixels"] = "edges"
    height: int = ranged(40, 16, 128)
    window: int = ranged(7, 1, 31)
    reposition: Reposition = "both"
    moments: bool = True
    frames_per_letter: float = ranged(7.0, 3, 30)
    components: int = ranged(79, 2, 256)


class FrameNetwork(Protocol):
    """From the normalised line, or from its windows, to one vector for every `stride` frames."""

    @property
    def stride(self) -> int: ...

    @property
    def reads_windows(self) -> bool: ...

    def __call__(self, inputs: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class FrontEnd:
    """A line goes through the windows or the network, and then through the projections."""

    options: FeatureOptions
    frames_per_stroke: float
    binary: bool = False
    projections: tuple[Projection, ...] = ()
    network: FrameNetwork | None = None

    @property
    def stride(self) -> int:
        return self.network.stride if self.network else 1

    @property
    def columns_a_frame(self) -> int:
        """How many columns of the normalised line one feature vector stands for."""
        return COLUMNS_A_FRAME * self.stride

    def frames(self, line: MeasuredLine) -> np.ndarray:
        """The line's feature vectors."""
        return self.features(self.normalised(line, self.columns(line)))

    def distorted_frames(
        self, line: MeasuredLine, copies: int, random: np.random.Generator, strength: float = 1.0
    ) -> list[np.ndarray]:
        """The feature vectors of the line as other hands might have written it."""
        columns = self.columns(line)
        smooth = self._smoothed(line, columns)
        lines = (
            resample(smooth, distort_columns(columns, random, strength), self.options.height) for _ in range(copies)
        )
        return [self.features(distort_strokes(normalised, random, strength)) for normalised in lines]

    def columns(self, line: MeasuredLine) -> Columns:
        """Where each column of the normalised line cuts the image."""
        shape = line.geometry
        if shape is None:
            raise LineError("the image is blank")
        step = shape.pitch / self.frames_per_stroke
        frames = int((shape.right - shape.left) / step) + 1 + 2 * _MARGIN_FRAMES
        if frames > MAX_FRAMES:
            raise LineError(f"the line has {frames} frames; the limit is {MAX_FRAMES}, over 2,000 letters")
        x = shape.left + ((np.arange(frames * COLUMNS_A_FRAME) + 0.5) / COLUMNS_A_FRAME - 0.5 - _MARGIN_FRAMES) * step
        dy = np.full(len(x), shape.spread * _SPREADS_HIGH / self.options.height)
        return Columns(x, np.interp(x, np.arange(len(shape.centre)), shape.centre), shape.slant * dy, dy)

    def normalised(self, line: MeasuredLine, columns: Columns, spare_rows: int = 0) -> np.ndarray:
        """The straight, upright line, as columns x rows, with that many more rows both above and below."""
        return resample(self._smoothed(line, columns), columns, self.options.height + 2 * spare_rows)

    def inputs(self, normalised: np.ndarray) -> np.ndarray:
        """What the network reads, or else the first projection."""
        return normalised if self.network and not self.network.reads_windows else self.windows(normalised)

    def pixel_windows(self, normalised: np.ndarray) -> np.ndarray:
        frames = frame_columns(normalised)
        return pixel_windows(frames, self._placement(frames), self.options.window)

    def windows(self, normalised: np.ndarray) -> np.ndarray:
        """A row for each frame, before any projection: bits, or values followed by the window's placement."""
        options, frames = self.options, frame_columns(normalised)
        placement = self._placement(frames)
        if options.values == "edges":
            values = edge_windows(normalised, placement, options.window)
        else:
            values = pixel_windows(frames, placement, options.window).reshape(len(frames), -1)
        if self.binary:
            return (values > _THRESHOLDS[options.values]).view(np.uint8)
        return np.concatenate([values, placement.as_features()], axis=1, dtype=np.float32)

    def _smoothed(self, line: MeasuredLine, columns: Columns) -> np.ndarray:
        return blur(line.ink, _BLUR * columns.dy[0], _BLUR * (columns.x[1] - columns.x[0]))

    def _placement(self, frames: np.ndarray) -> Placement:
        return place_windows(frames, self.options.window, self.options.reposition, self.options.moments)

    def features(self, normalised: np.ndarray) -> np.ndarray:
        frames = self.network(self.inputs(normalised)) if self.network else self.inputs(normalised)
        for projection in self.projections:
            frames = projection(frames)
        return frames
