"""Finding the lines of a page with one column: level the writing strip by strip, then cut between the peaks of ink."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hmmrec.corpus.images import ImageLike, load_grey
from hmmrec.corpus.pages.records import LineLayout
from hmmrec.errors import LineError
from hmmrec.features.ink import ink_of

_WORKING_SIDE, _PAPER_BLOCKS, _STRIPS = 900, 150, 8
_LEAST_PITCH, _STEEPEST = 6, 0.2
_LONGEST_PAGE = 12  # times its height; anything longer is one line
_FAINTEST_LINE, _WHOLE_LINE = 0.06, 0.35  # of a usual line's ink
_SURELY_A_PAGE, _MOST_MARKS = 7, 300  # lines; and marks that a large image of one line may have
_CLEAR = 0.15  # of a line's ink, between it and the next
_SURELY_TURNED = 4  # lines that run down the image
_OVERLAP = 0.12  # of the distance between lines, for ascenders and descenders


class FoundLines(NamedTuple):
    size: tuple[int, int]
    lines: list[LineLayout]


def may_be_page(width: int, height: int) -> bool:
    return height >= 100 and width < _LONGEST_PAGE * height


def find_lines(source: ImageLike) -> FoundLines | None:
    """None unless the image has two whole lines or more; a line often comes with parts of its neighbours.

    Raises LineError for a page whose lines cannot be found.
    """
    image = load_grey(source, _WORKING_SIDE)
    blocks, paper = min(_PAPER_BLOCKS, len(image.pixels) // 6), np.median(image.pixels)
    large, marks = min(image.pixels.shape) > _WORKING_SIDE / 3, 0
    # Dark edges may hide faint writing, until they are taken for no darker than it.
    for grey in (image.pixels, np.maximum(image.pixels, np.float32(0.8 * paper)))[: 1 + large]:
        ink, height, count = _writing(ink_of(grey, blocks) > 0.4)
        if lines := _lines_of(ink, height, image.factor):
            return FoundLines((image.width, image.height), lines)
        marks = max(marks, count)
    if large and marks > 10 * _SURELY_TURNED and len(_lines_of(ink.T, 0, 1)) >= _SURELY_TURNED:
        raise LineError("the image seems to be a page that lies on its side; turn it upright")
    if large and marks > _MOST_MARKS:
        raise LineError("the image seems to be a page, but its lines cannot be found; bring them as PAGE or ALTO")
    return None


def _lines_of(ink: np.ndarray, height: float, factor: int) -> list[LineLayout]:
    columns = np.flatnonzero(ink.any(0))
    if len(columns) < 4 * _STRIPS:
        return []
    sides = np.linspace(columns[0], columns[-1] + 1, _STRIPS + 1).astype(int)
    profiles = np.add.reduceat(ink, sides[:-1], axis=1, dtype=float).T
    if not (pitch := _pitch(profiles)):
        return []
    shifts = _levelling(ndimage.gaussian_filter1d(profiles, pitch / 10), pitch, np.diff(sides).mean())
    middles, rows = (sides[:-1] + sides[1:]) / 2, np.arange(len(ink))
    offsets = np.interp(np.arange(ink.shape[1]), middles, shifts).round().astype(int)
    level = np.take_along_axis(np.pad(ink, ((1, 1), (0, 0))), (rows[:, None] + offsets + 1).clip(0, len(ink) + 1), 0)
    lines, whole = list[LineLayout](), 0
    bands = _bands(profile := level.sum(1, dtype=float), pitch)
    strong = [centre for _, centre, _, share in bands if share > _WHOLE_LINE]
    apart = any(
        profile[upper:lower].min() < _CLEAR * profile[[upper, lower]].min() for upper, lower in pairwise(strong)
    )
    for top, centre, bottom, share in bands:
        left, right = _extent(level[max(centre - pitch // 4, 0) : centre + pitch // 4 + 1].sum(0), pitch)
        whole += share > _WHOLE_LINE and right - left > 2.5 * pitch and 0.3 * pitch < centre < len(ink) - 0.3 * pitch
        xs = np.r_[left, middles[(middles > left) & (middles < right)], right]
        upper, base, lower = (
            factor * np.column_stack([xs, (y + np.interp(xs, middles, shifts)).clip(0, len(ink) - 1)])
            for y in (top - _OVERLAP * pitch, centre + 0.12 * pitch, bottom + _OVERLAP * pitch)
        )
        lines.append(LineLayout(f"l{len(lines) + 1}", 0, np.vstack([upper, lower[::-1]]), base))
    # The top and bottom of one line's letters can look like two lines, but then marks reach across them.
    return lines if whole >= _SURELY_A_PAGE or (whole > 1 and pitch > 1.15 * height and apart) else []


def _writing(ink: np.ndarray) -> tuple[np.ndarray, float, int]:
    """Less specks, and on a large page the edges of the sheet and rules; a usual mark's height; and their number."""
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    sizes = np.array([(own[0].stop - own[0].start, own[1].stop - own[1].start) for own in ndimage.find_objects(labels)])
    kept = (masses := np.bincount(labels.ravel())[1:]) > 2
    if count > 100:
        kept &= (sizes[:, 0] < max(8 * np.percentile(sizes[:, 0], 75), 0.1 * len(ink))) & (
            sizes[:, 1] < 0.7 * ink.shape[1]
        )
    height = np.quantile(sizes[kept, 0], 0.6, method="inverted_cdf", weights=masses[kept]) if kept.any() else 0
    return np.append(False, kept)[labels], float(height), int(kept.sum())


def _pitch(profiles: np.ndarray) -> int:
    """The distance between lines: the first strong peak of the strips' autocorrelation. 0 if there is none."""
    rows = profiles.shape[1]
    waves = np.sqrt(profiles) - ndimage.gaussian_filter1d(np.sqrt(profiles), rows / 6)
    echo = ndimage.gaussian_filter1d(np.fft.irfft((np.abs(np.fft.rfft(waves, 2 * rows)) ** 2).sum(0))[:rows], 1)
    peaks = np.flatnonzero((echo[1:-1] > echo[:-2]) & (echo[1:-1] >= echo[2:])) + 1
    rises = (echo - np.minimum.accumulate(echo))[peaks := peaks[peaks >= _LEAST_PITCH]]
    return int(peaks[np.argmax(rises > 0.7 * rises.max())]) if len(peaks) and rises.max() > 0.15 * echo[0] else 0


def _levelling(profiles: np.ndarray, pitch: int, width: float) -> np.ndarray:
    """How far down the lines lie in each strip, against the middle one."""
    reach = int(min(0.45 * pitch, _STEEPEST * width))
    moves = sorted(range(-reach, reach + 1), key=abs)
    steps = [max(moves, key=lambda move: before @ np.roll(after, -move)) for before, after in pairwise(profiles)]
    shifts = np.cumsum([0, *ndimage.median_filter(steps, 3, mode="mirror")])
    return shifts - np.median(shifts)


def _bands(profile: np.ndarray, pitch: int) -> list[tuple[int, int, int, float]]:
    """Each line's top, centre and bottom, and its ink against a usual line's."""
    smooth = ndimage.gaussian_filter1d(profile, pitch / 7, mode="constant")
    peaks = np.flatnonzero((smooth == ndimage.maximum_filter1d(smooth, int(1.1 * pitch) | 1)) & (smooth > 0))
    peaks = peaks[np.diff(peaks, prepend=-pitch) > pitch / 2]
    shares = smooth[peaks] / np.percentile(smooth[peaks], 75) if len(peaks) else np.zeros(0)
    peaks, shares = peaks[shares > _FAINTEST_LINE].tolist(), shares[shares > _FAINTEST_LINE].tolist()
    cuts = [0, *((above + below) // 2 for above, below in pairwise(peaks)), len(profile)]
    reach = int(0.6 * pitch)
    return [
        (max(top, peak - reach), peak, min(bottom, peak + reach), share)
        for top, bottom, peak, share in zip(cuts, cuts[1:], peaks, shares)
    ]


def _extent(ink: np.ndarray, pitch: int) -> tuple[float, float]:
    """From the first to the last group of marks that is more than a blot in the margin."""
    labels, count = ndimage.label(ndimage.maximum_filter1d(ink, pitch // 2 * 2 + 1))
    masses = np.bincount(labels, ink, count + 1)
    inked = np.flatnonzero((masses[labels] >= 0.04 * masses.max()) & (ink > 0)) if count else [0]
    return max(inked[0] - 0.2 * pitch, 0), min(inked[-1] + 0.2 * pitch, len(ink) - 1)
