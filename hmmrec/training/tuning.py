"""Choosing the search's weights, whether to adapt and how to pick a path, on held-out lines."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hmmrec.model.record import Model
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.recognizer.passes import Passes
from hmmrec.search.decoder import Hypothesis, SearchOptions
from hmmrec.training.calibration import Examples, calibrate, examples_of
from hmmrec.training.dev_set import DevSet
from hmmrec.training.lines import Transcribed

log = logging.getLogger(__name__)
_SCALE_STEP, _PENALTY_STEP, _MOST_STEPS = 1.25, 0.6, 8


def tune(model: Model, dev: DevSet, fixed: set[str]) -> tuple[Model, float]:
    """The model with its search settled and its confidences calibrated, and its CER. Options in `fixed` stay."""
    passes = dev.passes(model)

    def cer(lines: DevSet, options: SearchOptions) -> float:
        rate = lines.error_rates(passes, options)[1]
        log.debug("scale %.1f, penalty %.2f: %.2f%% CER", options.lm_scale, options.insertion_penalty, rate)
        return rate

    best, rate = _descend(partial(cer, dev), dev.quick(model.search), fixed)
    if model.writer_model is not None and any(line.utterance.writer for line in dev.lines):
        # Weights that were picked for the first pass would flatter it, so the second gets its own.
        fitted = dev.fitted_to_writers(passes, best)
        fitted_best, fitted_rate = _descend(partial(cer, fitted), best, fixed)
        if fitted_rate < rate:
            dev, best = fitted, fitted_best
        else:
            model = replace(model, second_pass=False, adapted=None)
    model = replace(model, search=replace(best, max_active=model.search.max_active))
    return _settle_lattices(model, dev, passes, "mbr" in fixed)


def _settle_lattices(model: Model, dev: DevSet, passes: Passes, fixed: bool) -> tuple[Model, float]:
    """Choose between the best path and the one of least risk, and calibrate the confidences of the winner."""
    choices = [model.search] if fixed else [replace(model.search, mbr=mbr) for mbr in (False, True)]

    def outcomes(line: Transcribed, found: Hypothesis) -> list[tuple[str, tuple[Examples, Examples]]]:
        lattice = LineLattice.of(found, model.inventory, model.search)
        ways = (replace(lattice, options=options) for options in choices)
        return [(way.text, examples_of(way, model, line.text, dev.ignore)) for way in ways]

    by_choice = list(zip(*dev.read(passes, model.search, outcomes, lattice=True)))
    rates = [dev.rates_of([text for text, _ in lines]) for lines in by_choice]
    log.debug("WER and CER without and with minimum Bayes risk: %s", rates)
    winner = int(np.argmin(np.prod(rates, axis=1)))
    calibration = replace(model.calibration, weights=calibrate([examples for _, examples in by_choice[winner]]))
    return replace(model, search=choices[winner], calibration=calibration), rates[winner][1]


def _descend(
    cer: Callable[[SearchOptions], float], start: SearchOptions, fixed: set[str]
) -> tuple[SearchOptions, float]:
    """Walk downhill along one option, then along the other. A step must gain 0.5% of the errors: less is noise."""
    moves: dict[str, Callable[[float, int], float]] = {
        "lm_scale": lambda scale, sign: float(np.clip(scale * _SCALE_STEP**sign, 1e-3, 1e3)),
        "insertion_penalty": lambda penalty, sign: float(np.clip(penalty + sign * _PENALTY_STEP, -100, 100)),
    }
    best, lowest = start, cer(start)
    for name in (name for name in moves if name not in fixed):
        origin = best
        for sign in (1, -1):
            for _ in range(_MOST_STEPS):
                candidate = best.updated({name: round(moves[name](getattr(best, name), sign), 3)})
                if (rate := cer(candidate)) >= 0.995 * lowest:
                    break
                best, lowest = candidate, rate
            if best is not origin:
                break
    return best, lowest
