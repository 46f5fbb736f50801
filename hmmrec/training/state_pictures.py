"""What each state looks like: the mean of the pixel windows that are aligned with it."""

from collections import Counter
from contextlib import suppress
from functools import partial

import numpy as np

from hmmrec.emissions.statistics import Occupancy, class_sums
from hmmrec.errors import LineError
from hmmrec.features.lines import LineFrontEnd
from hmmrec.hmm.alignment import align_units
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.training.lines import Lines, Transcribed, sample

_EXAMPLES, _LETTERS_SEARCHED = 10, 200_000


def mean_windows(model: Model, lines: Lines, executor: Executor) -> np.ndarray:
    """Slots x width x height bytes, from just enough lines to show each unit several times."""
    shown, chosen = Counter[int](), []
    some = sample(lines, _LETTERS_SEARCHED)
    for line in some.take(np.random.default_rng(0).permutation(len(some))):
        units = model.inventory.units_of(line.text)
        if any(shown[unit] < _EXAMPLES for unit in units.tolist()):
            shown.update(units.tolist())
            chosen.append((line, units))
    sums = executor.sum(
        partial(_window_sums, model), [chosen[i : i + 16] for i in range(0, len(chosen), 16)], "drawing states"
    )
    assert isinstance(model.front_end, LineFrontEnd)
    options = model.front_end.options
    return (
        np.round(255 * sums[:, 1:] / np.maximum(sums[:, :1], 1))
        .astype(np.uint8)
        .reshape(-1, options.window, options.height)
    )


def _window_sums(model: Model, lines: list[tuple[Transcribed, np.ndarray]]) -> np.ndarray:
    front_end, slot_of_state = model.front_end, model.visual.tree.slot_of_state()
    assert isinstance(front_end, LineFrontEnd)
    slots = len(model.visual.topology.unit_of_slot)
    sums = np.zeros((slots, 1 + front_end.options.window * front_end.options.height))
    for line, units in lines:
        with suppress(LineError):  # already named, when its features were wanted
            measured = model.load(line.utterance.path)
            states = align_units(model.visual, front_end.frames(measured), units).states
            windows = front_end.pixel_windows(front_end.normalised(measured))
            windows = windows[:: front_end.stride].copy()
            sums += class_sums(windows.reshape(len(windows), -1), Occupancy.of_path(slot_of_state[states]), slots, 1)
    return sums
