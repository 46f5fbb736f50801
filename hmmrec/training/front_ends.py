"""Fitting a front end to a corpus: its frame rate, its scales and its PCA."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hmmrec.errors import HmmrecError, LineError
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.lines import LineFrontEnd
from hmmrec.features.measured_line import measure_line
from hmmrec.features.projection import Scatter, principal_components
from hmmrec.features.sequences import ClipReader, SequenceFrontEnd, load_recording
from hmmrec.text.bidi import Direction
from hmmrec.training.lines import Transcribed, sample
from hmmrec.training.run import Run

_FITTING_LETTERS = 15_000
_LEAST_DEVIATION = 1e-3  # of the typical one
_NOISE_FLOOR = 0.01  # directions with less variance than this, after standardising, are not raised to one
_ROWS_A_LETTER = 4


def fit_lines(run: Run, direction: Direction) -> LineFrontEnd:
    """With the frame rate that gives the wanted frames a letter."""

    def strokes_per_letter(line: Transcribed) -> float:
        with suppress(LineError):  # extraction meets the line again, and names it
            if shape := measure_line(line.utterance.path, direction).geometry:
                return (shape.right - shape.left) / shape.pitch / len(line.text)
        return 0.0

    some, options = sample(run.job.lines, _FITTING_LETTERS), run.config.features
    strokes = list(filter(None, run.executor.map(strokes_per_letter, some, "measuring lines")))
    rate = options.frames_per_letter / max(float(np.median(strokes or [1])), 0.1)
    return LineFrontEnd(options, rate, run.config.kind == "bernoulli")


def fit_sequences(run: Run, video: ClipReader | None) -> SequenceFrontEnd:
    """For the width that most recordings have."""

    def rows_of(line: Transcribed) -> tuple[float, np.ndarray] | LineError:
        try:
            rows = load_recording(line.utterance.path, video).rows
        except LineError as error:
            return error
        return len(rows) / len(line.text.split()), rows[:: 1 + len(rows) // (_ROWS_A_LETTER * line.letters)].copy()

    some, options = sample(run.job.lines, _FITTING_LETTERS), run.config.sequences
    outcomes = list(run.executor.map(rows_of, some, "measuring recordings"))
    if not (found := [own for own in outcomes if not isinstance(own, LineError)]):
        raise HmmrecError(f"no recording of the corpus can be used; {some[0].utterance.origin}: {outcomes[0]}")
    ((width, _),) = Counter(rows.shape[1] for _, rows in found).most_common(1)
    rows_a_gloss, parts = zip(*(own for own in found if own[1].shape[1] == width))
    rows, rate = np.concatenate(parts), options.frames_per_gloss / float(np.median(rows_a_gloss))
    low, high = np.percentile(rows[:: 1 + len(rows) // 5000], [2, 98], axis=0).astype(np.float32)
    reach = np.where(high > low, high - low, (high - low).max() or np.inf)
    rows = rows.clip(low - reach, high + reach)  # a tracker's wild values must not set the scale
    mean = rows.mean(0, float).astype(np.float32)
    return SequenceFrontEnd(options, rate, mean, _whitening(rows - mean, options.components), video)


def _whitening(centred: np.ndarray, components: int) -> np.ndarray:
    """Tracked points move together; a hand's shape lies in the small differences, which this brings out."""
    covariance = (centred.T @ centred).astype(float) / len(centred)
    deviation = np.sqrt(covariance.diagonal())
    deviation = np.maximum(deviation, _LEAST_DEVIATION * deviation.mean() + 1e-12)
    variances, directions = np.linalg.eigh(covariance / np.outer(deviation, deviation))
    matrix = directions / deviation[:, None] / np.sqrt(variances.clip(0) + _NOISE_FLOOR)
    return matrix[:, ::-1][:, :components].astype(np.float32)


def with_options(run: Run, front_end: FrontEnd[Any]) -> FrontEnd[Any]:
    """Another model's fitting, with this run's options and nothing after the windows."""
    if isinstance(front_end, LineFrontEnd):
        return LineFrontEnd(run.config.features, front_end.frames_per_stroke, run.config.kind == "bernoulli")
    return replace(front_end, projections=(), network=None)


def with_pca(run: Run, front_end: FrontEnd[Any], direction: Direction) -> FrontEnd[Any]:
    """Bits stay as they are."""
    if run.config.kind == "bernoulli":
        return front_end
    lines = sample(run.job.lines, _FITTING_LETTERS)
    groups = [lines[start : start + 8] for start in range(0, len(lines), 8)]
    scatter = run.executor.sum(partial(_scatter, front_end, direction), groups, "fitting the PCA")
    return replace(front_end, projections=(principal_components(scatter, run.config.features.components),))


def _scatter(front_end: FrontEnd[Any], direction: Direction, lines: Sequence[Transcribed]) -> Scatter:
    windows = [front_end.features(front_end.blank)[:1]]
    for line in lines:
        with suppress(LineError):
            windows.append(front_end.frames(front_end.load(line.utterance.path, direction))[::2])
    return Scatter.of(np.concatenate(windows))
