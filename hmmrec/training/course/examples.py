"""Aligned lines as pixels: storing them, and distorting them with their alignment."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmrec.features.columns import Columns, resample
from hmmrec.features.distortion import bend, distort_columns, distort_strokes
from hmmrec.features.measured_line import MeasuredLine
from hmmrec.features.store import Shard
from hmmrec.hmm.alignment import check_length
from hmmrec.training.extraction import Extraction
from hmmrec.training.passes import Batch

_SPARE_ROWS = 0.15  # of the height, both above and below, for distortions to draw on


class Example(NamedTuple):
    pixels: np.ndarray  # columns x rows
    units: np.ndarray
    edges: np.ndarray  # the column at which each unit ends


@dataclass(frozen=True)
class Canvases(Extraction):
    """Stores each normalised line as bytes, a little taller than the network reads it."""

    def stored(self, measured: MeasuredLine, units: np.ndarray) -> np.ndarray:
        front_end, spare = self.front_end, round(_SPARE_ROWS * self.front_end.options.height)
        line = front_end.normalised(measured, front_end.columns(measured), spare)
        check_length(-(-len(line) // front_end.columns_a_frame), units, self.topology)
        return np.round(255 * line.clip(0, 1)).astype(np.uint8)


def examples_in(shard: Shard) -> list[Example]:
    batch, pixels = Batch(shard), shard.frames()
    lines = (pixels[start:end] for start, end in pairwise(shard.read("bounds").tolist()))
    return list(map(Example, lines, batch.spellings(), batch.by_line("edges")))


def distorted(canvas: Example, height: int, strength: float, seed: int) -> Example:
    """The normalised line, as another hand might have written it."""
    (count, rows), random = canvas.pixels.shape, np.random.default_rng(seed)
    straight = Columns(np.arange(count, dtype=float), np.full(count, (rows - 1) / 2), np.zeros(count), np.ones(count))
    columns = distort_columns(straight, random, strength)
    line = resample(np.multiply(canvas.pixels.T, 1 / 255, dtype=np.float32, order="C"), columns, height)
    edges = np.interp(canvas.edges, columns.x, np.arange(len(line)), right=len(line))
    return Example(distort_strokes(bend(line, random, strength), random, strength), canvas.units, edges)
