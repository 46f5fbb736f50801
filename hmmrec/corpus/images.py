"""Any picture of a line as grey values."""

import functools
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from hmmrec.errors import LineError

ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray
_WORKING_HEIGHT = 128
_LEAST_SIDE = 4
# PostScript is left out because Pillow would hand it to Ghostscript, which runs it.
_NOT_PICTURES = {"EPS", "PDF", "HDF5", "BUFR", "GRIB", "MPEG", "WMF"}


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


def load_grey(source: ImageLike) -> GreyImage:
    """Apply the EXIF rotation, put white paper under transparency, and reduce a large image."""
    with _opened(source) as image:
        return _to_grey(image)


def load_colour(source: ImageLike) -> Image.Image:
    with _opened(source) as image:
        return image.convert("RGB")


@contextmanager
def _opened(source: ImageLike) -> Iterator[Image.Image]:
    """Upright. Pillow decodes when the pixels are first used, so faults within the block are LineErrors too."""
    try:
        with ExitStack() as stack:
            if isinstance(source, np.ndarray):
                source = Image.fromarray(source if source.dtype in (bool, np.uint8) else _grey_floats(source))
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                image = source if isinstance(source, Image.Image) else stack.enter_context(Image.open(source))
            if image.format in _NOT_PICTURES:
                raise LineError(f"{image.format} files are not read; convert the line to PNG")
            yield ImageOps.exif_transpose(image)
    except LineError:
        raise
    except UnidentifiedImageError as error:
        raise LineError(f"{source} is not an image") from error
    except Exception as error:  # Pillow's decoders report damage with many types of exception
        name = source if isinstance(source, str | os.PathLike) else "the image"
        raise LineError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def _grey_floats(array: np.ndarray) -> np.ndarray:
    return (array[..., :3].mean(-1) if array.ndim == 3 else array).astype(np.float32)


def _to_grey(image: Image.Image) -> GreyImage:
    if min(image.size) < _LEAST_SIDE:
        raise LineError(f"the image is only {image.width} x {image.height} pixels")
    if image.mode.startswith(("I", "F")):
        grey = Image.fromarray(np.nan_to_num(np.asarray(image, np.float32)))
    elif image.mode == "LAB":
        grey = image.getchannel("L")
    elif image.has_transparency_data:
        grey = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("L")
    else:
        grey = image.convert("L")
    factor = max(1, min(image.height // _WORKING_HEIGHT, image.width // _LEAST_SIDE))
    return GreyImage(np.array(grey.reduce(factor), np.float32), factor, image.width, image.height)
