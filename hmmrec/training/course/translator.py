"""The course of a seq2seq model's Transformer: supervised, or self-critical."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from hmmrec.model.record import Model
from hmmrec.neural.seq2seq.translator import Translator, sentence_of, tokens_of
from hmmrec.text.units import SPACE
from hmmrec.training.course.examples import Example
from hmmrec.training.course.lessons import Lessons
from hmmrec.training.course.loop import Course
from hmmrec.training.course.pace import Pace
from hmmrec.training.course.progress import Arrays, Progress
from hmmrec.training.dev_set import DevSet
from hmmrec.training.run import Run
lazy from hmmrec.neural.seq2seq.fitting import TranslatorFitter

_SELF_CRITICAL_RATE = 0.6  # of the rate at which supervised training would go on
_DEV_BATCH = 32


class TranslatorCourse(Course):
    def __init__(self, run: Run, start: Model, lessons: Lessons, pace: Pace, self_critical: bool) -> None:
        super().__init__(run, start, pace.rounds, pace.peak_rate * (_SELF_CRITICAL_RATE if self_critical else 1))
        self._lessons, self._self_critical = lessons, self_critical

    def _fitter(self, arrays: Arrays) -> TranslatorFitter:
        return TranslatorFitter(self._translator(arrays), self._run.config.seq2seq, self._run.config.neural)

    def _round(self, fitter: TranslatorFitter, progress: Progress, random: np.random.Generator) -> tuple[str, Arrays]:
        steps, lessons = self._lessons.of_round(progress.rounds, random, windows=True)
        for (examples, inputs), rate in zip(lessons, self._rates(progress, steps)):
            truths = [sentence_of(example.units) for example in examples]
            if self._self_critical:
                fitter.self_critical(inputs, truths, rate)
            else:
                fitter.supervised(inputs, truths, [_aligned(own, fitter.module.options.step) for own in examples], rate)
        return "self-critical" if self._self_critical else "supervised", fitter.weights()

    def _model(self, arrays: Arrays) -> Model:
        return replace(self._start, translator=self._translator(arrays))

    def _translator(self, arrays: Arrays) -> Translator:
        assert self._start.translator is not None
        return replace(self._start.translator, weights=arrays or self._start.translator.weights)

    def _dev_errors(self, model: Model) -> float | None:
        """Of the Transformer alone, decoding greedily."""
        assert model.translator is not None
        dev, glosses = self._dev, [unit.letter for unit in model.inventory.units[SPACE:]]
        inputs = [line.inputs for line in dev.observed if line.inputs is not None]
        batches = [inputs[start : start + _DEV_BATCH] for start in range(0, len(inputs), _DEV_BATCH)]
        read = [sentence for batch in dev.executor.map_here(model.translator.greedy, batches) for sentence in batch]
        return dev.rates_of([" ".join(glosses[token] for token in sentence) for sentence in read])[0] if read else None

    @cached_property
    def _dev(self) -> DevSet:
        return self._run.dev_set(self._start)


def _aligned(example: Example, step: int) -> np.ndarray:
    """The token in the middle of each of the encoder's steps."""
    middles = np.arange(0, len(example.pixels), step) + step / 2
    return tokens_of(example.units.take(np.searchsorted(example.edges, middles), mode="clip"))
