"""Text lines drawn with a font and bent like handwriting, for demonstrations and tests."""

import functools
import unicodedata
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from hmmrec.errors import HmmrecError
from hmmrec.text.bidi import Direction, from_left_to_right, to_scan_order
from hmmrec.text.joining import forms_of

_SIZE, _HEIGHT, _MARGIN = 36, 80, 24


def default_font() -> Path:
    """DejaVu Sans, which comes with matplotlib and has Arabic, Hebrew, Greek, Cyrillic and Latin letters."""
    spec = find_spec("matplotlib")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"


def render_line(text: str, direction: Direction, font: Path, random: np.random.Generator | None = None) -> Image.Image:
    """Black on white; with `random`, in a distorted hand on grainy paper."""
    shown = _shaped(to_scan_order(text, direction).text, direction)
    try:
        face = ImageFont.truetype(font, _SIZE, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        raise HmmrecError(f"{font}: cannot be read as a font") from error
    image = Image.new("L", (int(face.getlength(shown)) + 2 * _MARGIN, _HEIGHT))
    ImageDraw.Draw(image).text((_MARGIN, 0.62 * _HEIGHT), shown, fill=255, font=face, anchor="ls")
    ink = np.asarray(image, np.float32) / 255
    grey = 255 * (1 - ink) if random is None else _handwritten(ink, random)
    return Image.fromarray(np.clip(grey, 0, 255).astype(np.uint8))


def _shaped(scanned: str, direction: Direction) -> str:
    """Presentation forms from left to right, so that no shaping library is needed."""
    glyphs = []
    for index, (letter, form) in enumerate(zip(scanned, forms := forms_of(scanned, direction))):
        if form.endswith("-ligature"):
            if form != "final-ligature":
                step = 1 if direction == "rtl" else -1
                alef = next(
                    scanned[i]
                    for i in range(index, len(scanned) if step > 0 else -1, step)
                    if forms[i] == "final-ligature"
                )
                glyphs.append(
                    _presentation_forms().get(
                        (letter + alef, "isolated" if form == "initial-ligature" else "final"), letter + alef
                    )
                )
        else:
            glyphs.append(_presentation_forms().get((letter, form), letter))
    return from_left_to_right("".join(glyphs), direction)


@functools.cache
def _presentation_forms() -> dict[tuple[str, str], str]:
    forms = {}
    for glyph in map(chr, (*range(0xFB50, 0xFC00), *range(0xFE80, 0xFEFD))):
        if parts := unicodedata.decomposition(glyph).split():
            forms["".join(chr(int(code, 16)) for code in parts[1:]), parts[0].strip("<>")] = glyph
    return forms


def _handwritten(ink: np.ndarray, random: np.random.Generator) -> np.ndarray:
    height, width = ink.shape[0], int(ink.shape[1] * (stretch := random.uniform(0.85, 1.2)))

    def field(cell: int, size: float) -> np.ndarray:
        coarse = size * random.standard_normal((height // cell + 2, width // cell + 2), np.float32)
        return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))

    rows, columns = np.mgrid[:height, :width]
    xs = columns / stretch + random.uniform(-0.3, 0.3) * (rows - height / 2) + field(14, 1.5)
    ys = rows + field(120, 3)[height // 2] + field(14, 1.5)
    strokes = ndimage.gaussian_filter(ndimage.map_coordinates(ink, [ys, xs], order=1), 0.8)
    strokes = np.clip((strokes - random.uniform(0.1, 0.4)) * 3, 0, 1)
    paper = random.uniform(200, 245) + field(60, 5) + 3 * random.standard_normal((height, width))
    return paper * (1 - random.uniform(0.6, 0.95) * strokes)
