"""Cutting lines out of a page's image. The last few pages stay decoded."""

import functools
import io
import threading
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageOps

from hmmrec.corpus.images import flattened, opened
from hmmrec.corpus.pages.members import Member
from hmmrec.corpus.pages.records import LineLayout, Page, rectangle
from hmmrec.corpus.pages.strip import HEIGHT, Strip
from hmmrec.errors import HmmrecError, LineError
from hmmrec.files import stamp
from hmmrec.parallel.executor import available_cores

_MOST_BYTES = 2 << 30
_OTHER_SHAPE = 1.05  # between the image's aspect and the XML's
_LOCKS = [threading.Lock() for _ in range(16)]  # so that threads wait for a page, and do not each decode it


class _Picture(NamedTuple):
    grey: Image.Image
    scale: np.ndarray  # its pixels for one unit of the page, across and down


@dataclass(frozen=True, slots=True, eq=False)
class Cut:
    """A line of a page."""

    page: Page
    line: LineLayout

    @property
    def strip(self) -> Strip:
        if self.line.fault:
            raise LineError(self.line.fault)
        return Strip.of(self.line.polygon, self.line.baseline)

    def picture(self) -> Image.Image:
        """Straightened along its baseline, with plain paper outside its polygon. Raises LineError."""
        strip, (grey, scale) = self.strip, _page_picture(self.page)
        polygon, size = self.line.polygon * scale, (strip.width, HEIGHT)
        low, high = np.floor(polygon.min(0)).clip(0, grey.size), np.ceil(polygon.max(0)).clip(0, grey.size)
        if (high - low).min() < 2:
            raise LineError("the line lies outside the page's image")
        factor = max(int(scale.min() / strip.scale), 1)
        part = grey.reduce(factor, (int(low[0]), int(low[1]), int(high[0]), int(high[1])))
        mask = Image.new("L", part.size)
        ImageDraw.Draw(mask).polygon(((polygon - low) / factor).ravel().tolist(), 255)
        counts = np.cumsum(part.histogram(mask))
        paper = int(np.searchsorted(counts, counts[-1] / 2))
        part = Image.composite(part, Image.new("L", part.size, paper), mask)
        mesh = []
        for left, right in pairwise(strip.bends.tolist()):
            corners = (strip.to_page(rectangle(left, right, 0, HEIGHT)) * scale - low) / factor
            mesh.append(((left, 0, right, HEIGHT), corners[[0, 3, 2, 1]].ravel().tolist()))
        return part.transform(size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=paper)


def image_bytes(image: Member) -> bytes:
    return image.read(_MOST_BYTES)


def image_pixels(page: Page) -> tuple[tuple[float, float], float]:
    """The size of the page's image, and its pixels for one unit of the page. Raises LineError."""
    grey, scale = _page_picture(replace(page, line_height=0))
    return grey.size, float(scale.mean())


def _page_picture(page: Page) -> _Picture:
    if page.image is None:
        raise LineError(f"the page's image {page.image_name!r} is not beside its XML, nor in the folder above")
    with _LOCKS[hash(page) % len(_LOCKS)]:
        found = _decoded(page, page.image, stamp(page.image.path))
    if isinstance(found, str):
        raise LineError(found)
    return found


@functools.lru_cache(1 + available_cores())
def _decoded(page: Page, member: Member, _: object) -> _Picture | str:
    """Or why it cannot be, which is worth keeping too."""
    try:
        with opened(io.BytesIO(image_bytes(member)), str(member)) as image:
            raw, turned = np.array(image.size, float), image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
            size = raw[::-1] if turned else raw
            upright = not (page.size and turned and _differ(size, page.size) and not _differ(raw, page.size))
            units = _units_of(page, image, size if upright else raw)
            if (detail := max(units) / max(raw) * HEIGHT / max(page.line_height, 1e-9)) < 0.6:
                image.draft("L", tuple((0.8 * detail * raw).astype(int).clip(1).tolist()))
            else:
                image.draft("L", image.size)
            grey = _as_bytes(flattened(ImageOps.exif_transpose(image) if upright else image))
    except HmmrecError as error:
        return str(error)
    return _Picture(grey, np.divide(grey.size, units))


def _units_of(page: Page, image: Image.Image, pixels: np.ndarray) -> np.ndarray:
    """The image's size in the XML's units."""
    if page.size:
        if _differ(pixels, page.size):
            sizes = "{:.0f} x {:.0f}, and the XML says {:.0f} x {:.0f}".format(*pixels, *page.size)
            raise LineError(f"{page.image} is {sizes}; it may be scaled, but not cropped or turned")
        return np.array(page.size)
    if page.units_an_inch is None:
        return pixels
    if min(dots := image.info.get("dpi", (0, 0))) <= 1:
        raise LineError("the XML is not in pixels, and neither gives the page's size nor has the image a resolution")
    return pixels / np.array(dots, float) * page.units_an_inch


def _differ(size: np.ndarray, other: tuple[float, float]) -> bool:
    return bool(abs(np.log(size[0] / size[1] * other[1] / other[0])) > np.log(_OTHER_SHAPE))


def _as_bytes(grey: Image.Image) -> Image.Image:
    if grey.mode == "L":
        return grey
    values = np.asarray(grey)
    return Image.fromarray(((values - values.min()) * (255 / (np.ptp(values) or 1))).astype(np.uint8))
