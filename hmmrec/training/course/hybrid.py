"""The course of a hybrid model's network, in which its HMM learns too."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.emissions.statistics import Occupancy
from hmmrec.hmm.visual_model import estimate_transitions
from hmmrec.lm.language import Language
from hmmrec.model.record import Model
from hmmrec.training.competitors import weak_language
from hmmrec.training.config import LmOptions
from hmmrec.training.course.examples import Example
from hmmrec.training.course.lessons import Lessons
from hmmrec.training.course.loop import Course
from hmmrec.training.course.pace import Pace
from hmmrec.training.course.progress import Arrays, Progress
from hmmrec.training.course.targets import SEQUENCE, Targets
from hmmrec.training.language_model import build_language
from hmmrec.training.run import Run
lazy from hmmrec.neural.fitting import EstimatorFitter

_MOVES = ":moves"  # no weight has such a name
_RAREST = 1e-5  # the share of the frames that a state's prior is at the least


class HybridCourse(Course):
    def __init__(self, run: Run, start: Model, lessons: Lessons, pace: Pace) -> None:
        super().__init__(run, start, pace.rounds, pace.peak_rate)
        self._lessons, self._pace = lessons, pace
        self._weak = weak_language(lessons.texts, start.inventory, SEQUENCE)

    def _fitter(self, arrays: Arrays) -> EstimatorFitter:
        network = self._model(arrays).network
        assert network is not None
        return EstimatorFitter(network, self._pace.options)

    def _round(self, fitter: EstimatorFitter, progress: Progress, random: np.random.Generator) -> tuple[str, Arrays]:
        targets = Targets(self._model(progress.latest), self._pace.method(progress.done), self._weak)
        moves = np.zeros(self._start.visual.transitions.shape)

        def teach(examples: Sequence[Example], scores: list[np.ndarray]) -> list[Occupancy]:
            found = list(self._run.executor.map_here(lambda pair: targets(*pair), list(zip(examples, scores))))
            moves[:] += sum(target.moves for target in found)
            return [target.weights for target in found]

        steps, lessons = self._lessons.of_round(progress.rounds, random, fitter.module.options.front != "conv")
        for (examples, inputs), rate in zip(lessons, self._rates(progress, steps)):
            fitter.step(inputs, partial(teach, examples), rate)
        return targets.method, {**fitter.weights(), _MOVES: moves}

    def _model(self, arrays: Arrays) -> Model:
        if not arrays:
            return self._start
        start, weights = self._start, dict(arrays)
        visual, moves = start.visual, weights.pop(_MOVES)
        assert start.network is not None and isinstance(visual.emissions, ScaledPosteriors)
        if self._pace.continuing:  # a few lines say nothing of most states
            moves = moves + max(moves.sum(), 1) * visual.emissions.priors[:, None] * visual.transitions
        priors = np.maximum(moves.sum(1) / max(moves.sum(), 1), _RAREST)
        emissions = replace(visual.emissions, priors=(priors / priors.sum()).astype(np.float32))
        visual = replace(
            visual, transitions=estimate_transitions(moves, visual.topology, visual.tree), emissions=emissions
        )
        return replace(
            start, front_end=replace(start.front_end, network=replace(start.network, weights=weights)), visual=visual
        )

    def _dev_errors(self, model: Model) -> float | None:
        dev, model = self._run.dev_set(model), replace(model, language=self._judging_language)
        return dev.error_rates(dev.passes(model), dev.quick(dev.quick(model.search)))[1] if dev.lines else None

    @cached_property
    def _judging_language(self) -> Language:
        unit, order = ("gloss", 2) if self._start.inventory.signs else ("char", 5)
        return build_language(unit, self._lessons.texts, LmOptions(order=order), None, None)  # type: ignore[arg-type]
