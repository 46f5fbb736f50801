"""Grey values as amounts of ink, whatever the paper, the light and the contrast."""

import numpy as np
from PIL import Image
from scipy import ndimage

_BLOCKS_HIGH = 10
_PAPER_REACH = 7  # blocks: wider than any stroke, narrower than a stain
_LEAST_CONTRAST = 0.04
_BINS = 128
_FULL_INK = 0.6  # the quantile of the inked pixels that counts as a stroke's core
_FAINTEST = 0.15  # of the way from paper to that


def ink_of(grey: np.ndarray, blocks_high: int = _BLOCKS_HIGH) -> np.ndarray:
    """0 for paper and 1 for the core of a stroke. A picture with no strokes gives zeros."""
    darkest, brightest = float(grey.min()), float(grey.max())
    if darkest < 0 or brightest <= 0:
        grey, darkest, brightest = grey - darkest, 0.0, brightest - darkest
    if brightest == darkest:
        return np.zeros_like(grey)
    if _is_light_on_dark(grey):
        grey = brightest + darkest - grey
    darkness = 1 - grey / np.maximum(_paper(grey, blocks_high), np.float32(0.25 * brightest))
    faintest, full = _ink_range(darkness)
    if full < _LEAST_CONTRAST:
        return np.zeros_like(grey)
    darkness -= np.float32(faintest)
    darkness *= np.float32(1 / (full - faintest))
    return np.clip(darkness, 0, 1, out=darkness)


def _is_light_on_dark(grey: np.ndarray) -> bool:
    """Paper is the commoner tone, and the ink is the tail that pulls the mean away from it."""
    sample = grey.ravel()[:: 1 + 2 * (grey.size // 8000)]
    low, high = sample.min(), sample.max()
    return bool((sample < (low + high) / 2).mean() > 0.7 and sample.mean() > np.median(sample))


def _paper(grey: np.ndarray, blocks_high: int) -> np.ndarray:
    height, width = grey.shape
    blocks = np.asarray(Image.fromarray(grey).reduce(max(1, height // max(blocks_high, 1))))
    paper = ndimage.uniform_filter(ndimage.grey_closing(blocks, _PAPER_REACH), 3)
    return np.asarray(Image.fromarray(paper).resize((width, height), Image.Resampling.BILINEAR))


def _ink_range(darkness: np.ndarray) -> tuple[float, float]:
    """The darkness where ink starts and where it is full, from the two classes of Otsu's method."""
    counts = np.bincount((np.clip(darkness.ravel(), 0, 1) * (_BINS - 1)).astype(np.uint8), minlength=_BINS)
    below = counts.cumsum()
    mass = (counts * np.arange(_BINS)).cumsum()
    between = (mass[-1] / below[-1] * below - mass) ** 2 / np.maximum(below * (below[-1] - below), 1)
    cut = int(between.argmax())
    if below[cut] in (0, below[-1]):
        return 0.0, 0.0
    paper = mass[cut] / below[cut]
    full = float(np.searchsorted(below, below[cut] + _FULL_INK * (below[-1] - below[cut])))
    return (paper + _FAINTEST * (full - paper)) / (_BINS - 1), full / (_BINS - 1)
