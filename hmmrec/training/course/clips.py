"""The course of the video network: naming the gloss of clips, which are cut and distorted anew each time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmrec.features.frontend import MAX_FRAMES
from hmmrec.model.record import Model
from hmmrec.neural.video.clips import Clips
from hmmrec.neural.video.network import ClipNetwork
from hmmrec.neural.video.options import CLIP_STRIDE
from hmmrec.text.units import SPACE
from hmmrec.training.course.loop import Course
from hmmrec.training.course.progress import Arrays, Progress
from hmmrec.training.run import Run
lazy from hmmrec.neural.video.fitting import ClipFitter, without_head

_ROUND_CLIPS, _CLIPS_A_VISIT, _BATCHES_MIXED = 5_000, 4, 8
_ZOOM, _SHIFT, _LIGHT, _TINT = 0.08, 0.04, 0.15, 0.05  # standard deviations


class LabelledVideo(NamedTuple):
    path: Path
    tokens: np.ndarray  # of the clip that starts at each frame


class ClipCourse(Course):
    def __init__(self, run: Run, start: Model, videos: Sequence[LabelledVideo]) -> None:
        options, self._videos, lengths = run.config.video, videos, np.array([len(video.tokens) for video in videos])
        clips, self._shares = options.epochs * (lengths // CLIP_STRIDE + 1).sum(), lengths / lengths.sum()
        super().__init__(run, start, math.ceil(clips / _ROUND_CLIPS), options.learning_rate)
        self._steps = math.ceil(clips / self._rounds / options.batch)
        assert start.video is not None
        self._network: ClipNetwork = start.video

    def _fitter(self, arrays: Arrays) -> ClipFitter:
        return ClipFitter(self._network, len(self._start.inventory) - SPACE, self._run.config.neural, arrays)

    def _round(self, fitter: ClipFitter, progress: Progress, random: np.random.Generator) -> tuple[str, Arrays]:
        for (clips, tokens), rate in zip(self._batches(random), self._rates(progress, self._steps)):
            fitter.step(clips, tokens, rate)
        return "clips", fitter.weights()

    def _model(self, arrays: Arrays) -> Model:
        return self._start.with_video(replace(self._network, weights=without_head(arrays)))

    def _batches(self, random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        size = self._run.config.video.batch
        chosen = random.choice(len(self._videos), math.ceil(self._steps * size / _CLIPS_A_VISIT), p=self._shares)
        visits = [(self._videos[number], int(random.integers(2**62))) for number in chosen]
        stream = (clip for clips in self._run.executor.map_here(self._visit, visits, "clips") for clip in clips)
        for mixed in batched(stream, _BATCHES_MIXED * size):
            order = random.permutation(len(mixed))
            for start in range(0, len(order) - 1, size):  # batch norm needs two clips
                clips, tokens = zip(*(mixed[index] for index in order[start : start + size]))
                yield np.stack(clips), np.array(tokens)

    def _visit(self, visit: tuple[LabelledVideo, int]) -> list[tuple[np.ndarray, int]]:
        """A few clips of one video, each in its own light."""
        (path, tokens), random = visit[0], np.random.default_rng(visit[1])
        starts, strength = (
            random.integers(len(tokens), size=_CLIPS_A_VISIT).tolist(),
            self._run.config.neural.distortion,
        )
        zoom, across, down = (strength * random.standard_normal(3).clip(-2, 2) * [_ZOOM, _SHIFT, _SHIFT]).tolist()
        cut = Clips(path, self._network.options, 50 * MAX_FRAMES, set(starts), (math.exp(zoom), across, down))
        clips = dict(zip(sorted(set(starts)), cut))
        gains = np.exp(
            strength * (random.normal(0, _LIGHT, (len(starts), 1)) + random.normal(0, _TINT, (len(starts), 3)))
        )
        return [
            (np.minimum(clips[start] * gain.astype(np.float32), 255).astype(np.uint8), tokens[start])
            for start, gain in zip(starts, gains)
        ]
