"""Writing a corpus's features as shards."""

import json
import shutil
import zlib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import HmmrecError, LineError
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.store import Shard
from hmmrec.files import replacing
from hmmrec.hmm.alignment import align_units, check_length
from hmmrec.hmm.topology import Topology
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.text.units import Inventory
from hmmrec.training.lines import Lines

_SHARDS, _LEAST_SHARD_LETTERS, _MOST_SHARD_LETTERS = 32, 2_500, 16_000
_COMPONENTS_A_LETTER = 8  # with more, adding a shard's statistics to the others would cost more than gathering them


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
    components: int = 0  # of the model that is to be trained

    def write(self, lines: Lines, folder: Path, executor: Executor, skipped: Skipped, step: str = "") -> None:
        """Shards that the same `step` of a run has left in the folder stay."""
        if not step or not (folder / f"of-{step}").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            (folder / f"of-{step}").touch()
        most = max(_MOST_SHARD_LETTERS, self.components / _COMPONENTS_A_LETTER)
        size = np.clip(lines.letters * (1 + self.copies) / _SHARDS, _LEAST_SHARD_LETTERS, most)
        parts = _parts(lines, size / (1 + self.copies))
        tasks = [(folder / f"{number:06}", part) for number, part in enumerate(parts)]
        for faults, part in zip(executor.map(self._faults_of, tasks, "extracting features"), parts):
            for index, reason in faults:
                skipped.add(part[index].utterance, reason)

    def _faults_of(self, task: tuple[Path, Lines]) -> list[tuple[int, str]]:
        """They are written last, and so mark the shard as whole."""
        path = task[0].with_suffix(".json")
        if not path.exists():
            with replacing(path) as scratch:
                scratch.write_text(json.dumps(self._write_shard(*task)))
        return json.loads(path.read_text())

    def _write_shard(self, folder: Path, lines: Lines) -> list[tuple[int, str]]:
        features, spellings, writers, originals, edges, faults = [], [], [], [], [], []
        for index, line in enumerate(lines):
            units = self.inventory.units_of(line.text)
            try:
                measured = self.front_end.load(line.utterance.path, self.inventory.direction)
                versions = [self.stored(measured, units)]
                edges += [_unit_edges(self.teacher, measured, units)] if self.teacher else []
            except LineError as error:
                faults.append((index, str(error)))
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


def _parts(lines: Lines, letters: float) -> list[Lines]:
    """Runs of about that many letters, which end with a writer's last line where that is near."""
    starts, filled, writer = list[int](), 0, ""
    for index, line in enumerate(lines):
        if not starts or filled >= letters * (1.5 if line.utterance.writer == writer else 0.75):
            starts.append(index)
            filled = 0
        filled, writer = filled + line.letters, line.utterance.writer
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def shards_in(*folders: Path) -> list[Shard]:
    shards = [Shard(path) for folder in folders for path in sorted(folder.glob("*/"))]
    if not shards:
        raise HmmrecError("no line of the corpus can be used")
    return shards
