"""The steps of the front end that need no model: loading a line, finding its ink and measuring it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from hmmrec.corpus.images import GreyImage, ImageLike, Pictured, load_grey
from hmmrec.errors import LineError
from hmmrec.features.geometry import Geometry, centre_line, measure
from hmmrec.features.ink import ink_of
from hmmrec.features.page_lines import find_lines, may_be_page
from hmmrec.text.bidi import Direction

_MOST_ASPECT = 1000
_MOST_BANDS = 3  # a line, with parts of the lines above and below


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
    if not isinstance(source, Pictured) and may_be_page(image.width, image.height):
        _check_bands(len(page.lines) if (page := find_lines(source)) else 1)
    ink = ink_of(np.ascontiguousarray(image.pixels[:, ::-1]) if direction == "rtl" else image.pixels)
    if not ink.any():
        return MeasuredLine(image, direction == "rtl", ink, None)
    _check_bands(_bands_of_writing(ink))
    return MeasuredLine(image, direction == "rtl", ink, measure(_without_intruders(ink)))


def _check_bands(bands: int) -> None:
    if bands > _MOST_BANDS:
        raise LineError(
            f"the image seems to hold {bands} lines of writing; cut it into single lines, or decode it as a page"
        )


def _without_intruders(ink: np.ndarray) -> np.ndarray:
    """Less the strokes that come in from above or below and stay clear of the middle.

    This serves measuring only: in a tight crop, the line's own highest dot looks just the same.
    """
    if not (ink[0].any() or ink[-1].any()):
        return ink
    labels, count = ndimage.label(ink > 0.1, np.ones((3, 3)))
    centre = np.rint(centre_line(ink)[0]).astype(int).clip(0, len(ink) - 1)
    own = np.ones(count + 1, bool)
    own[labels[0]] = own[labels[-1]] = False
    for row in (centre * 2 // 3, centre, centre + (len(ink) - 1 - centre) // 3):
        own[labels[row, np.arange(len(row))]] = True
    own[0] = True
    return ink * own[labels] if own[1:].any() else ink


def _bands_of_writing(ink: np.ndarray) -> int:
    """How many inky bands, with clear paper between them, are each long enough to be a line."""
    profile = ink.sum(1)
    strong, clear = profile > 0.4 * profile.max(), profile < 0.15 * profile.max()
    rows = np.flatnonzero(strong | clear)
    starts = rows[np.diff(strong[rows].astype(int), prepend=0) > 0]
    if len(starts) < 2:
        return 1
    return len(starts) if ink.shape[1] > 8 * np.median(np.diff(starts)) >= 8 * 3 else 1
