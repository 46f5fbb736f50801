"""Choosing the LM scale, the insertion penalty and whether to adapt, on held-out lines."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import LineError
from hmmrec.evaluation.error_rates import edit_distance
from hmmrec.features.measured_line import measure_line
from hmmrec.lexicon.lexicon import entries_of
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.passes import Passes, by_writer
from hmmrec.search.decoder import SearchOptions
from hmmrec.training.lines import Transcribed, letters_in

log = logging.getLogger(__name__)
_SCALE_STEP, _PENALTY_STEP, _MOST_STEPS = 1.25, 0.6, 8
_TUNING_ACTIVE = 300


@dataclass(frozen=True)
class Tuned:
    search: SearchOptions
    adapt: bool
    cer: float


def untranscribed_marks(training: Sequence[Transcribed], dev: Sequence[Transcribed]) -> str:
    """Punctuation that training has often and dev never: dev leaves it out by convention, so it is no error."""
    counts, seen = Counter("".join(line.text for line in training)), {letter for line in dev for letter in line.text}
    share = letters_in(dev) / letters_in(training)
    return "".join(
        mark for mark, count in counts.items() if count * share > 20 and not mark.isalnum() and mark not in seen
    )


def tune(
    model: Model, dev: Sequence[Transcribed], ignore: str, fixed: set[str], executor: Executor, skipped: Skipped
) -> Tuned | None:
    """Search options named in `fixed` keep their values. None if no line of `dev` can be read."""
    lines, features = _features(model, dev, executor, skipped)
    if not lines:
        return None
    passes, deleted = (
        Passes(model, model.lm, entries_of(model.lm.tokens, model.lm_unit)),
        dict.fromkeys(map(ord, ignore)),
    )
    start = replace(model.search, max_active=min(model.search.max_active, _TUNING_ACTIVE))

    def cer(options: SearchOptions, frames: Sequence[np.ndarray], adapted: Sequence[bool]) -> float:
        def errors(index: int) -> int:
            found = passes.decoder.decode(frames[index], options, model.writer_model if adapted[index] else None)
            return edit_distance(lines[index].text, " ".join(passes.text_of(found).text.translate(deleted).split()))

        rate = 100 * executor.sum(errors, range(len(lines)), "tuning") / letters_in(lines)
        log.debug("scale %.1f, penalty %.2f: %.2f%% CER", options.lm_scale, options.insertion_penalty, rate)
        return rate

    best, rate = _descend(lambda options: cer(options, features, [False] * len(lines)), start, fixed)
    named, adapt = [bool(line.utterance.writer) for line in lines], model.writer_model is not None
    if adapt and any(named):
        groups = [group for group in by_writer([line.utterance.writer for line in lines]) if named[group[0]]]
        fitted = executor.map(
            lambda group: passes.fitted([features[index] for index in group], best), groups, "adapting"
        )
        for group, frames in zip(groups, list(fitted)):
            for index, line_frames in zip(group, frames):
                features[index] = line_frames
        adapted_rate = cer(best, features, named)
        adapt, rate = adapted_rate < rate, min(adapted_rate, rate)
    return Tuned(replace(best, max_active=model.search.max_active), adapt, rate)


def _features(
    model: Model, dev: Sequence[Transcribed], executor: Executor, skipped: Skipped
) -> tuple[list[Transcribed], list[np.ndarray]]:
    def extract(line: Transcribed) -> np.ndarray | LineError:
        try:
            return model.front_end.frames(measure_line(line.utterance.path, model.inventory.direction))
        except LineError as error:
            return error

    lines, features = [], []
    for outcome, line in zip(executor.map(extract, dev, "extracting features"), dev):
        if isinstance(outcome, LineError):
            skipped.add(line.utterance, outcome)
        else:
            lines.append(line)
            features.append(outcome)
    return lines, features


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
