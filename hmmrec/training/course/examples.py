"""Aligned lines as columns: storing them, and distorting them with their alignment."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hmmrec.features.frontend import FrontEnd
from hmmrec.features.store import Shard
from hmmrec.hmm.alignment import check_length
from hmmrec.training.extraction import Extraction
from hmmrec.training.passes import Batch


class Example(NamedTuple):
    pixels: np.ndarray  # columns x rows
    units: np.ndarray
    edges: np.ndarray  # the column at which each unit ends


@dataclass(frozen=True)
class Canvases(Extraction):
    """Stores each line as its front end's canvas."""

    def stored(self, measured: Any, units: np.ndarray) -> np.ndarray:
        canvas = self.front_end.canvas(measured)
        check_length(-(-len(canvas) // self.front_end.columns_a_frame), units, self.topology)
        return canvas


def examples_in(shard: Shard) -> list[Example]:
    batch, pixels = Batch(shard), shard.frames()
    lines = (pixels[start:end] for start, end in pairwise(shard.read("bounds").tolist()))
    return list(map(Example, lines, batch.spellings(), batch.by_line("edges"), strict=False))


def distorted(canvas: Example, front_end: FrontEnd[Any], strength: float, seed: int) -> Example:
    """The normalised line, as another person might have made it."""
    line, places = front_end.from_canvas(canvas.pixels, np.random.default_rng(seed), strength)
    return Example(line, canvas.units, np.interp(canvas.edges, places, np.arange(len(line)), right=len(line)))
