"""The map between a line of a page and its straight picture."""

from typing import NamedTuple

import numpy as np

from hmmrec.errors import LineError

HEIGHT = 112  # of the picture
_MOST_ASPECT, _MOST_KNOTS = 300, 64


class Strip(NamedTuple):
    """The page is turned so that the baseline runs along the first of `axes`; then each column moves to flatten it."""

    axes: np.ndarray
    knots: np.ndarray  # the baseline after turning, as (along, across)
    corner: np.ndarray  # of the picture, in those terms
    scale: float  # pixels of the picture for one unit of the page
    width: int

    @classmethod
    def of(cls, polygon: np.ndarray, baseline: np.ndarray) -> Strip:
        if len(polygon) < 3:
            raise LineError("the line has no outline")
        if len(baseline) and not np.any(baseline[-1] != baseline[0]):
            raise LineError("the line's baseline is a single point")
        baseline = baseline if len(baseline) else polygon.mean(0) + np.array([(0, 0), (1, 0)])
        along = (baseline[-1] - baseline[0]) / np.linalg.norm(baseline[-1] - baseline[0])
        # Some tools draw the baseline of right-to-left writing from the right. Letters stand on it, unless upside down.
        if along[0] < -0.7 and (polygon[:, 1].min() + polygon[:, 1].max()) / 2 <= baseline[:, 1].mean():
            along = -along
        axes = np.array([along, (-along[1], along[0])])
        knots = baseline @ axes.T
        knots = knots[np.unique(knots[:, 0], return_index=True)[1]][:: 1 + len(knots) // _MOST_KNOTS]
        flat = cls(axes, knots, np.zeros(2), 1.0, 0).from_page(polygon)
        length, height = np.ptp(flat, axis=0)
        if min(length, height) < 2 or length > _MOST_ASPECT * height:
            raise LineError(f"the line's outline is a sliver of {length:.0f} x {height:.0f}")
        return cls(axes, knots, flat.min(0), HEIGHT / height, max(round(length * HEIGHT / height), 4))

    def from_page(self, points: np.ndarray) -> np.ndarray:
        turned = points @ self.axes.T
        turned[:, 1] -= np.interp(turned[:, 0], *self.knots.T)
        return (turned - self.corner) * self.scale

    def to_page(self, points: np.ndarray) -> np.ndarray:
        turned = points / self.scale + self.corner
        turned[:, 1] += np.interp(turned[:, 0], *self.knots.T)
        return turned @ self.axes

    @property
    def bends(self) -> np.ndarray:
        """The picture's columns between which the map is affine."""
        columns = np.round((self.knots[:, 0] - self.corner[0]) * self.scale).clip(0, self.width)
        return np.unique(np.r_[0, columns, self.width]).astype(int)
