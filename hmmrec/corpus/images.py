"""Any picture of a line as grey values."""

import functools
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol, runtime_checkable

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from hmmrec.errors import LineError

_WORKING_HEIGHT = 128
_LEAST_SIDE = 4
# PostScript is left out because Pillow would hand it to Ghostscript, which runs it.
_NOT_PICTURES = {"EPS", "PDF", "HDF5", "BUFR", "GRIB", "MPEG", "WMF"}


@runtime_checkable
class Pictured(Protocol):
    def picture(self) -> Image.Image: ...


ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray | Pictured


@dataclass(frozen=True)
class GreyImage:
    """`pixels` is reduced by a whole `factor` from the upright source image of `width` by `height`."""

    pixels: np.ndarray
    factor: int
    width: int
    height: int


@functools.cache
def _image_suffixes() -> frozenset[str]:
    return frozenset(suffix for suffix, kind in Image.registered_extensions().items() if kind not in _NOT_PICTURES)


def is_image_name(name: str | Path) -> bool:
    suffix = os.path.splitext(name)[1].lower()
    return suffix in (".png", ".jpg") or (suffix not in (".tsv", ".txt") and suffix in _image_suffixes())


def load_grey(source: ImageLike, side: int | None = None) -> GreyImage:
    """Apply the EXIF rotation, and reduce a large image: as a line, or so that its longer `side` is about that."""
    with opened(source) as image:
        image = ImageOps.exif_transpose(image)
        if min(image.size) < _LEAST_SIDE:
            raise LineError(f"the image is only {image.width} x {image.height} pixels")
        factor = max(image.size) // side if side else image.height // _WORKING_HEIGHT
        factor = max(1, min(factor, min(image.size) // _LEAST_SIDE))
        return GreyImage(np.array(flattened(image).reduce(factor), np.float32), factor, image.width, image.height)


def load_colour(source: ImageLike) -> Image.Image:
    with opened(source) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


@contextmanager
def opened(source: ImageLike | IO[bytes], name: str = "") -> Iterator[Image.Image]:
    """Pillow decodes when the pixels are first used, so faults within the block are LineErrors too."""
    name = name or (str(source) if isinstance(source, str | os.PathLike) else "the image")
    try:
        with ExitStack() as stack:
            if isinstance(source, np.ndarray):
                source = Image.fromarray(source if source.dtype in (bool, np.uint8) else _grey_floats(source))
            elif isinstance(source, Pictured):
                source = source.picture()
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = source if isinstance(source, Image.Image) else stack.enter_context(Image.open(source))
            if image.format in _NOT_PICTURES:
                raise LineError(f"{image.format} files are not read; convert the line to PNG")
            yield image
    except LineError:
        raise
    except UnidentifiedImageError as error:
        raise LineError(f"{name} is not an image") from error
    except Exception as error:  # Pillow's decoders report damage with many types of exception
        raise LineError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _grey_floats(array: np.ndarray) -> np.ndarray:
    return (array[..., :3].mean(-1) if array.ndim == 3 else array).astype(np.float32)


def flattened(image: Image.Image) -> Image.Image:
    """Grey bytes or floats, with white paper under transparency."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(np.nan_to_num(np.asarray(image, np.float32)))
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L")
