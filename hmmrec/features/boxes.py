"""From runs of frames back to boxes in the source image."""

import numpy as np

from hmmrec.features.columns import Columns, resample
from hmmrec.features.measured_line import MeasuredLine

_INK = 0.3
_TALLER = 1.6  # than the normalised line, which cuts off long ascenders


def unit_boxes(
    line: MeasuredLine, columns: Columns, line_height: int, edges: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    """Unit i starts at column `edges[i]`. Sides are taken on the centre line; top and bottom are its ink's.

    A gap (`gaps[i]`) takes a few frames even where words touch; any ink in it goes back to the letters beside it.
    """
    height = int(_TALLER * line_height)
    ink = resample(line.ink, columns, height)
    edges = np.minimum(edges, len(ink))
    rows = np.arange(height) - (height - 1) / 2
    body = ink[:, np.abs(rows) < line_height / 2].sum(1)
    edges = _on_paper(edges, gaps, body)
    step = columns.x[1] - columns.x[0]
    x = line.source_x(columns.x[0] + (edges - 0.5) * step)
    inked = ink > _INK
    has_ink, centre = inked.any(1), columns.y
    upper = np.where(has_ink, centre + columns.dy * rows[inked.argmax(1)], centre)
    lower = np.where(has_ink, centre + columns.dy * rows[::-1][inked[:, ::-1].argmax(1)], centre)
    starts = np.minimum(edges, len(ink) - 1)
    top, bottom = np.minimum.reduceat(upper, starts)[:-1], np.maximum.reduceat(lower, starts)[:-1]
    return np.column_stack(
        [np.minimum(x[:-1], x[1:]), np.maximum(x[:-1], x[1:]), line.source_y(top - 0.5), line.source_y(bottom + 0.5)]
    )


def _on_paper(edges: np.ndarray, gaps: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """Narrow each gap, and each margin, to its widest run of paper."""
    edges = np.r_[0, edges, len(profile)]
    for gap in np.flatnonzero(np.r_[True, gaps, True]):
        start, end = edges[gap : gap + 2]
        if start < end:
            paper = profile[start:end] <= profile[start:end].min() + _INK
            runs = start + np.flatnonzero(np.diff(paper, prepend=False, append=False)).reshape(-1, 2)
            edges[gap : gap + 2] = runs[np.diff(runs).argmax()]
    return edges[1:-1]
