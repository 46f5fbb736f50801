"""A course: rounds of gradient steps, each followed by a look at dev and a checkpoint."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hmmrec.model.record import Model
from hmmrec.training.course.pace import rate_share
from hmmrec.training.course.progress import Arrays, Progress
from hmmrec.training.run import Run

log = logging.getLogger(__name__)


class Course(ABC):
    def __init__(self, run: Run, start: Model, rounds: int, peak_rate: float) -> None:
        self._run, self._start, self._rounds, self._peak_rate = run, start, rounds, peak_rate

    def train(self, name: str, judged: bool, optional: bool = False) -> Model:
        """The start, with its network trained. If `judged`, dev picks a round and may end the course early.

        If the course is `optional`, dev may pick the start itself.
        """
        run, options = self._run, self._run.config.neural
        checkpoint = run.workspace.folder / f"course-{name}.npz"
        progress = Progress(1 / self._rounds, {}).resumed(checkpoint)
        if judged and optional and not progress.rounds and (errors := self._dev_errors(self._start)) is not None:
            progress = replace(progress, lowest=errors)
        fitter = self._fitter(progress.latest)
        fitter.restore(progress.optimiser)
        log.info("training on %s, from round %d of %d", fitter.device, progress.rounds + 1, self._rounds)
        while not progress.finished:
            seed = progress.rounds + (options.seed << 20)
            with fitter.working(run.executor.jobs, seed):
                method, latest = self._round(fitter, progress, np.random.default_rng(seed))
            errors = self._dev_errors(self._model(latest)) if judged else None
            progress = progress.after_round(latest, fitter.optimiser_state(), errors, options.patience)
            progress.save(checkpoint)
            judgement = "" if errors is None else f": dev {run.measure} {errors:.2f}%"
            log.info("round %d, %s, %.0f%% done%s", progress.rounds, method, 100 * progress.done, judgement)
        return self._model(progress.best)

    def _rates(self, progress: Progress, steps: int) -> Iterator[float]:
        return (self._peak_rate * rate_share(progress.done + progress.stride * (n + 0.5) / steps) for n in range(steps))

    @abstractmethod
    def _fitter(self, arrays: Arrays) -> Any:
        """Going on from these, or from the start if there are none."""

    @abstractmethod
    def _round(self, fitter: Any, progress: Progress, random: np.random.Generator) -> tuple[str, Arrays]:
        """The name of the method, and what has been learned so far."""

    @abstractmethod
    def _model(self, arrays: Arrays) -> Model: ...

    def _dev_errors(self, model: Model) -> float | None:
        return None
