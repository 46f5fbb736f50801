"""The front end for line images."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from hmmrec.corpus.images import ImageLike
from hmmrec.errors import LineError
from hmmrec.features.blur import blur
from hmmrec.features.boxes import unit_boxes
from hmmrec.features.columns import Columns, resample
from hmmrec.features.distortion import bend, distort_columns, distort_strokes
from hmmrec.features.edges import edge_windows
from hmmrec.features.frontend import MAX_FRAMES, FrontEnd
from hmmrec.features.measured_line import MeasuredLine, measure_line
from hmmrec.features.windows import COLUMNS_A_FRAME, Placement, Reposition, frame_columns, pixel_windows, place_windows
from hmmrec.options import Options, ranged
from hmmrec.text.bidi import Direction

_SPARE_ROWS = 0.15  # of the height, both above and below a canvas, for distortions to draw on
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


@dataclass(frozen=True)
class LineFrontEnd(FrontEnd[MeasuredLine]):
    columns_a_window: ClassVar[int] = COLUMNS_A_FRAME
    options: FeatureOptions
    frames_per_stroke: float
    binary: bool = False

    @property
    def blank(self) -> np.ndarray:
        return np.zeros((2, self.options.height), np.float32)

    @property
    def windows_a_unit(self) -> float:
        return self.options.frames_per_letter

    def load(self, given: ImageLike, direction: Direction) -> MeasuredLine:
        return measure_line(given, direction)

    def is_blank(self, source: MeasuredLine) -> bool:
        return source.geometry is None

    def finer(self, factor: float) -> Self:
        return replace(self, frames_per_stroke=factor * self.frames_per_stroke)

    def copies(
        self, source: MeasuredLine, count: int, random: np.random.Generator, strength: float
    ) -> Iterator[np.ndarray]:
        columns = self.columns(source)
        smooth = self._smoothed(source, columns)
        for _ in range(count):
            line = resample(smooth, distort_columns(columns, random, strength), self.options.height)
            yield distort_strokes(line, random, strength)

    def canvas(self, source: MeasuredLine) -> np.ndarray:
        line = self.normalised(source, round(_SPARE_ROWS * self.options.height))
        return np.round(255 * line.clip(0, 1)).astype(np.uint8)

    def from_canvas(
        self, canvas: np.ndarray, random: np.random.Generator, strength: float
    ) -> tuple[np.ndarray, np.ndarray]:
        count, rows = canvas.shape
        straight = Columns(
            np.arange(count, dtype=float), np.full(count, (rows - 1) / 2), np.zeros(count), np.ones(count)
        )
        columns = distort_columns(straight, random, strength)
        line = resample(np.multiply(canvas.T, 1 / 255, dtype=np.float32, order="C"), columns, self.options.height)
        return distort_strokes(bend(line, random, strength), random, strength), columns.x

    def boxes(self, source: MeasuredLine, bounds: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return unit_boxes(source, self.columns(source), self.options.height, self.columns_a_frame * bounds, gaps)

    def extent(self, source: MeasuredLine) -> tuple[int, int]:
        return source.image.width, source.image.height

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

    def normalised(self, source: MeasuredLine, spare_rows: int = 0) -> np.ndarray:
        """The straight, upright line, as columns x rows, with that many more rows both above and below."""
        columns = self.columns(source)
        return resample(self._smoothed(source, columns), columns, self.options.height + 2 * spare_rows)

    def pixel_windows(self, normalised: np.ndarray) -> np.ndarray:
        frames = frame_columns(normalised)
        return pixel_windows(frames, self._placement(frames), self.options.window)

    def windows(self, normalised: np.ndarray) -> np.ndarray:
        """Bits, or values followed by the window's placement."""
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
