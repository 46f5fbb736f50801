"""Choosing the search's weights, whether to adapt and how to pick a path, on held-out lines."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.model.record import Model
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.recognizer.passes import Passes
from hmmrec.recognizer.translation import combined
from hmmrec.search.decoder import Hypothesis, SearchOptions
from hmmrec.search.graph import compile_graph
from hmmrec.training.calibration import Examples, calibrate, examples_of
from hmmrec.training.dev_set import DevSet
from hmmrec.training.lines import Transcribed

log = logging.getLogger(__name__)
_SCALE_STEP, _PENALTY_STEP, _ALPHA_STEP, _MOST_STEPS = 1.25, 0.6, 0.2, 8
_HMM_WEIGHTS = (0.5, 0.3, 0.7, 0.15, 0.85, 0.05, 0.0, 1.0)  # of equals, the first


def tune(model: Model, dev: DevSet, fixed: set[str]) -> tuple[Model, float]:
    """The model with its search settled and its confidences calibrated, and its CER. Options in `fixed` stay."""
    graph = compile_graph(model.language, model.inventory)
    passes = Passes(model, graph)

    def cer(lines: DevSet, options: SearchOptions) -> float:
        rate = lines.error_rates(passes, options)[1]
        log.debug("scale %.1f, penalty %.2f: %.2f%% CER", options.lm_scale, options.insertion_penalty, rate)
        return rate

    best, rate = _descend(partial(cer, dev), dev.quick(model.search), fixed)
    if isinstance(emissions := model.visual.emissions, ScaledPosteriors) and "alpha" not in fixed:

        def cer_with(alpha: float) -> float:
            return dev.error_rates(Passes(model.with_alpha(alpha), graph), best)[1]

        alpha, rate = _walk(cer_with, emissions.alpha, rate, _step_alpha)
        if alpha != emissions.alpha:
            model = model.with_alpha(alpha)
            passes = Passes(model, graph)
            best, rate = _descend(partial(cer, dev), best, fixed)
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


def tune_combination(model: Model, dev: DevSet, fixed: set[str]) -> tuple[Model, float]:
    """The same for a seq2seq model, whose HMM is tuned already: the HMM's share, and the insertion penalty."""
    passes, start = dev.passes(model), model.search
    if model.writer_model is not None and any(line.utterance.writer for line in dev.lines):
        dev = dev.fitted_to_writers(passes, start)

    with_hmm = replace(start, hmm_weight=1)
    found = dev.each(lambda _, observed, fitted: passes.candidates(observed, with_hmm, fitted))

    def wer(options: SearchOptions) -> float:
        rate = dev.rates_of([model.inventory.text_of(combined(own, options).units).text for own in found])[0]
        log.debug("HMM weight %g, penalty %.2f: %.2f%% WER", options.hmm_weight, options.insertion_penalty, rate)
        return rate

    start = start if "insertion_penalty" in fixed else replace(start, insertion_penalty=0.0)
    weights = [start.hmm_weight] if "hmm_weight" in fixed else _HMM_WEIGHTS
    best, _ = _descend(wer, min((replace(start, hmm_weight=own) for own in weights), key=wer), fixed | {"lm_scale"})
    return _settle_lattices(replace(model, search=best), dev, passes, "mbr" in fixed)


def _settle_lattices(model: Model, dev: DevSet, passes: Passes, fixed: bool) -> tuple[Model, float]:
    """Choose between the best path and the one of least risk, and calibrate the confidences of the winner."""
    choices = [model.search] if fixed else [replace(model.search, mbr=mbr) for mbr in (False, True)]
    ignore = dev.ignore

    def outcomes(line: Transcribed, found: Hypothesis) -> list[tuple[str, tuple[Examples, Examples]]]:
        lattice = LineLattice.of(found, model.inventory, model.search)
        ways = (replace(lattice, options=options) for options in choices)
        return [(way.text, examples_of(way, model, line.text, ignore)) for way in ways]

    by_choice = list(zip(*dev.read(passes, model.search, outcomes, lattice=True)))
    rates = [dev.rates_of([text for text, _ in lines]) for lines in by_choice]
    log.debug("WER and CER without and with minimum Bayes risk: %s", rates)
    winner = int(np.argmin(np.prod(rates, axis=1)))
    calibration = replace(model.calibration, weights=calibrate([examples for _, examples in by_choice[winner]]))
    return replace(model, search=choices[winner], calibration=calibration), rates[winner][1]


def _descend(
    cer: Callable[[SearchOptions], float], start: SearchOptions, fixed: set[str]
) -> tuple[SearchOptions, float]:
    """Walk downhill along one option, then along the other."""
    best, lowest = start, cer(start)
    for name, step in {"lm_scale": _step_scale, "insertion_penalty": _step_penalty}.items():
        if name not in fixed:
            best, lowest = _walk(cer, best, lowest, step)
    return best, lowest


def _walk[Point](
    cer: Callable[[Point], float], start: Point, lowest: float, step: Callable[[Point, int], Point]
) -> tuple[Point, float]:
    """A step must gain 0.5% of the errors: less is noise."""
    best = start
    for sign in (1, -1):
        for _ in range(_MOST_STEPS):
            if (rate := cer(candidate := step(best, sign))) >= 0.995 * lowest:
                break
            best, lowest = candidate, rate
        if best is not start:
            break
    return best, lowest


def _step_scale(options: SearchOptions, sign: int) -> SearchOptions:
    return replace(options, lm_scale=_within(options.lm_scale * _SCALE_STEP**sign, 1e-3, 1e3))


def _step_penalty(options: SearchOptions, sign: int) -> SearchOptions:
    return replace(options, insertion_penalty=_within(options.insertion_penalty + sign * _PENALTY_STEP, -100, 100))


def _step_alpha(alpha: float, sign: int) -> float:
    return _within(alpha + sign * _ALPHA_STEP, 0, 2)


def _within(value: float, low: float, high: float) -> float:
    return round(float(np.clip(value, low, high)), 3)
