"""Choosing the LM scale, the insertion penalty and whether to adapt, on held-out lines."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from hmmrec.model.record import Model
from hmmrec.search.decoder import SearchOptions
from hmmrec.training.dev_set import DevSet

log = logging.getLogger(__name__)
_SCALE_STEP, _PENALTY_STEP, _MOST_STEPS = 1.25, 0.6, 8


@dataclass(frozen=True)
class Tuned:
    search: SearchOptions
    adapt: bool
    cer: float


def tune(model: Model, dev: DevSet, fixed: set[str]) -> Tuned:
    """Search options named in `fixed` keep their values."""
    passes = dev.passes(model)

    def cer(options: SearchOptions) -> float:
        rate = dev.error_rates(passes, options)[1]
        log.debug("scale %.1f, penalty %.2f: %.2f%% CER", options.lm_scale, options.insertion_penalty, rate)
        return rate

    best, rate = _descend(cer, dev.quick(model.search), fixed)
    adapt = model.writer_model is not None
    if adapt and any(line.utterance.writer for line in dev.lines):
        adapted_rate = dev.fitted_to_writers(passes, best).error_rates(passes, best)[1]
        adapt, rate = adapted_rate < rate, min(adapted_rate, rate)
    return Tuned(replace(best, max_active=model.search.max_active), adapt, rate)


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
