"""Where a course stands after a round, and its checkpoint file."""

import json
import zipfile
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from hmmrec.files import replacing

Arrays = dict[str, np.ndarray]
_LAST_ROUNDS = 2  # in which the rate falls to nothing, once dev has stopped improving
_NOISE = 1.03  # a later round has had a lower rate, and wins unless dev is worse by more than this


@dataclass(frozen=True)
class Progress:
    """`latest` and `best` hold the network's weights and the HMM's `moves`."""

    stride: float  # the share of the schedule that a round covers
    latest: Arrays
    best: Arrays = field(default_factory=dict)
    optimiser: Arrays = field(default_factory=dict)
    done: float = 0.0
    rounds: int = 0
    lowest: float = float("inf")  # dev's CER
    stalled: int = 0

    @property
    def finished(self) -> bool:
        return self.done > 1 - 1e-6

    def after_round(self, latest: Arrays, optimiser: Arrays, cer: float | None, patience: int) -> Progress:
        done, stalled = self.done + self.stride, 0 if cer is None or cer < self.lowest else self.stalled + 1
        best = latest if cer is None or cer <= _NOISE * self.lowest else self.best
        stride = max(self.stride, (1 - done) / _LAST_ROUNDS) if stalled == patience else self.stride
        lowest = self.lowest if cer is None else min(cer, self.lowest)
        return Progress(stride, latest, best, optimiser, done, self.rounds + 1, lowest, stalled)

    def save(self, path: Path) -> None:
        values = {own.name: getattr(self, own.name) for own in fields(self)}
        groups = {name: values.pop(name) for name in _GROUPS}
        arrays = {f"{name}/{key}": array for name, group in groups.items() for key, array in group.items()}
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, allow_pickle=False, numbers=json.dumps(values), **arrays)

    def resumed(self, path: Path) -> Progress:
        """The checkpoint's, if there is a sound one."""
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                groups: dict[str, Any] = {
                    name: {key.partition("/")[2]: stored[key] for key in stored if key.startswith(f"{name}/")}
                    for name in _GROUPS
                }
                return replace(self, **groups, **json.loads(stored["numbers"].item()))
        except OSError, zipfile.BadZipFile:
            return self


_GROUPS = ("latest", "best", "optimiser")
