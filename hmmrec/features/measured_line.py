"""The steps of the front end that need no model: loading a line, finding its ink and measuring it."""

from dataclasses import dataclass

import numpy as np

from hmmrec.corpus.images import GreyImage, ImageLike, load_grey
from hmmrec.errors import LineError
from hmmrec.features.geometry import Geometry, measure
from hmmrec.features.ink import ink_of
from hmmrec.text.bidi import Direction

_MOST_ASPECT = 1000
_MOST_BANDS = 3  # a line, with parts of the lines above and below
INTRUDE = 0.0


@dataclass(frozen=True)
class MeasuredLine:
    """A line's ink, mirrored if need be so that it reads from left to right, and its geometry (None if blank)."""

    image: GreyImage
    mirrored: bool
    ink: np.ndarray
    geometry: Geometry | None

    def source_x(self, x: np.ndarray) -> np.ndarray:
        """Columns of `ink` as distances from the source image's left edge."""
        edge = self.ink.shape[1] - (x + 0.5) if self.mirrored else x + 0.5
        return np.clip(edge * self.image.factor, 0, self.image.width)

    def source_y(self, y: np.ndarray) -> np.ndarray:
        return np.clip((y + 0.5) * self.image.factor, 0, self.image.height)


def measure_line(source: ImageLike, direction: Direction) -> MeasuredLine:
    image = load_grey(source)
    if image.width > _MOST_ASPECT * image.height:
        raise LineError(f"the image is {image.width} x {image.height} pixels, too long for one line")
    ink = ink_of(np.ascontiguousarray(image.pixels[:, ::-1]) if direction == "rtl" else image.pixels)
    if not ink.any():
        return MeasuredLine(image, direction == "rtl", ink, None)
    if (bands := _bands_of_writing(ink)) > _MOST_BANDS:
        raise LineError(f"the image seems to hold {bands} lines of writing; cut it into single lines")
    shape = measure(ink)
    if INTRUDE:
        from scipy import ndimage
        labels, n = ndimage.label(ink > 0.1, np.ones((3, 3)))
        core = np.abs(np.arange(len(ink))[:, None] - shape.centre) < INTRUDE * shape.spread
        bad = np.zeros(n + 1, bool); bad[labels[0]] = bad[labels[-1]] = True; bad[labels[core]] = False; bad[0] = False
        if bad.any():
            ink = ink * ~bad[labels]; shape = measure(ink)
    return MeasuredLine(image, direction == "rtl", ink, shape)


def _bands_of_writing(ink: np.ndarray) -> int:
    """How many inky bands, with clear paper between them, are each long enough to be a line."""
    profile = ink.sum(1)
    strong, clear = profile > 0.4 * profile.max(), profile < 0.15 * profile.max()
    rows = np.flatnonzero(strong | clear)
    starts = rows[np.diff(strong[rows].astype(int), prepend=0) > 0]
    if len(starts) < 2:
        return 1
    return len(starts) if ink.shape[1] > 8 * np.median(np.diff(starts)) >= 8 * 3 else 1
