"""Writing a corpus's features as shards."""

import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hmmrec.corpus.utterance import Skipped, Utterance
from hmmrec.errors import HmmrecError, LineError
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.store import Shard
from hmmrec.hmm.alignment import align_units, check_length
from hmmrec.hmm.topology import Topology
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.text.units import Inventory
from hmmrec.training.lines import Transcribed, letters_in

_SHARDS, _LEAST_SHARD_LETTERS, _MOST_SHARD_LETTERS = 32, 2_500, 16_000


@dataclass(frozen=True)
class Extraction:
    """Writes each line that is long enough for `topology`, followed by up to `copies` distorted copies."""

    front_end: FrontEnd[Any]
    inventory: Inventory
    topology: Topology
    copies: int = 0
    strength: float = 1.0  # of their distortion
    draw: int = 0  # above 0: other copies, which stand in for the line itself
    teacher: Model | None = None  # where it puts the units of the lines is stored as `edges`; it takes no copies

    def write(self, lines: Sequence[Transcribed], folder: Path, executor: Executor, skipped: Skipped) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        size = np.clip(letters_in(lines) * (1 + self.copies) / _SHARDS, _LEAST_SHARD_LETTERS, _MOST_SHARD_LETTERS)
        tasks = [(folder / f"{n:06}", part) for n, part in enumerate(_parts(lines, size / (1 + self.copies)))]
        for faults in executor.map(self._write_shard, tasks, "extracting features"):
            for utterance, reason in faults:
                skipped.add(utterance, reason)

    def _write_shard(self, task: tuple[Path, Sequence[Transcribed]]) -> list[tuple[Utterance, str]]:
        folder, lines = task
        features, spellings, writers, originals, edges, faults = [], [], [], [], [], []
        for line in lines:
            units = self.inventory.units_of(line.text)
            try:
                measured = self.front_end.load(line.utterance.path, self.inventory.direction)
                versions = [self.stored(measured, units)]
                edges += [_unit_edges(self.teacher, measured, units)] if self.teacher else []
            except LineError as error:
                faults.append((line.utterance, str(error)))
                continue
            random = np.random.default_rng(zlib.crc32(line.utterance.id.encode(), self.draw))
            if self.copies:
                copies = map(
                    self.front_end.features, self.front_end.copies(measured, self.copies, random, self.strength)
                )
                versions += [frames for frames in copies if len(frames) >= self.topology.fewest_frames(units)]
            first = int(self.draw > 0 and len(versions) > 1)
            originals += ([True] + [False] * (len(versions) - 1))[first:]
            versions = versions[first:]
            features += versions
            spellings += [units] * len(versions)
            writers += [line.utterance.writer] * len(versions)
        if features:
            notes = {"units": np.concatenate(spellings), "lengths": np.array([len(units) for units in spellings])}
            notes |= {"writers": np.unique(writers, return_inverse=True)[1], "originals": np.array(originals)}
            Shard.create(folder, features, notes | ({"edges": np.concatenate(edges)} if edges else {}))
        return faults

    def stored(self, measured: Any, units: np.ndarray) -> np.ndarray:
        frames = self.front_end.frames(measured)
        check_length(len(frames), units, self.topology)
        return frames


def _unit_edges(teacher: Model, measured: Any, units: np.ndarray) -> np.ndarray:
    """The column of the normalised line at which each unit ends."""
    places = align_units(teacher.visual, teacher.front_end.frames(measured), units).places
    return teacher.front_end.columns_a_frame * np.searchsorted(places, np.arange(len(units)), "right")


def _parts(lines: Sequence[Transcribed], letters: float) -> list[list[Transcribed]]:
    """Runs of about that many letters, which end with a writer's last line where that is near."""
    parts: list[list[Transcribed]] = []
    filled = 0
    for line in lines:
        if not parts or filled >= letters * (1.5 if line.utterance.writer == parts[-1][-1].utterance.writer else 0.75):
            parts.append([])
            filled = 0
        parts[-1].append(line)
        filled += line.letters
    return parts


def shards_in(*folders: Path) -> list[Shard]:
    shards = [Shard(path) for folder in folders for path in sorted(folder.glob("*"))]
    if not shards:
        raise HmmrecError("no line of the corpus can be used")
    return shards
