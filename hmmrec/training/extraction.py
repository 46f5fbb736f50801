"""Fitting the front end to a corpus, and writing the corpus's features as shards."""

import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from hmmrec.corpus.utterance import Skipped, Utterance
from hmmrec.errors import HmmrecError, LineError
from hmmrec.features.frontend import FeatureOptions, FrontEnd
from hmmrec.features.measured_line import MeasuredLine, measure_line
from hmmrec.features.projection import Scatter, principal_components
from hmmrec.features.store import Shard
from hmmrec.hmm.alignment import align_units, check_length
from hmmrec.hmm.topology import Topology
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.text.bidi import Direction, to_scan_order
from hmmrec.text.units import Inventory
from hmmrec.training.lines import Transcribed, letters_in, sample

_FITTING_LETTERS = 15_000
_SHARDS, _LEAST_SHARD_LETTERS, _MOST_SHARD_LETTERS = 32, 2_500, 16_000


def fit_front_end(
    lines: Sequence[Transcribed],
    direction: Direction,
    options: FeatureOptions,
    binary: bool,
    executor: Executor,
    frames_per_stroke: float | None = None,
) -> FrontEnd:
    """Choose the frame rate that gives the wanted frames a letter, unless it is given, and the PCA."""
    if frames_per_stroke is None:
        some = sample(lines, _FITTING_LETTERS)
        strokes = [n for n in executor.map(partial(_strokes_per_letter, direction), some, "measuring lines") if n]
        frames_per_stroke = options.frames_per_letter / max(float(np.median(strokes or [1])), 0.1)
    front_end = FrontEnd(options, frames_per_stroke, binary)
    return front_end if binary else with_pca(front_end, lines, direction, executor)


def with_pca(front_end: FrontEnd, lines: Sequence[Transcribed], direction: Direction, executor: Executor) -> FrontEnd:
    lines = sample(lines, _FITTING_LETTERS)
    groups = [lines[start : start + 8] for start in range(0, len(lines), 8)]
    scatter = executor.sum(partial(_scatter, front_end, direction), groups, "fitting the PCA")
    return replace(front_end, projections=(principal_components(scatter, front_end.options.components),))


def _measured(line: Transcribed, direction: Direction) -> MeasuredLine | None:
    try:
        return measure_line(line.utterance.path, direction)
    except LineError:
        return None  # extraction meets the line again, and names it


def _strokes_per_letter(direction: Direction, line: Transcribed) -> float:
    shape = measured.geometry if (measured := _measured(line, direction)) else None
    return (shape.right - shape.left) / shape.pitch / len(line.text) if shape else 0.0


def _scatter(front_end: FrontEnd, direction: Direction, lines: Sequence[Transcribed]) -> Scatter:
    windows = [front_end.features(np.zeros((2, front_end.options.height), np.float32))]
    for measured in filter(None, (_measured(line, direction) for line in lines)):
        try:
            windows.append(front_end.frames(measured)[::2])
        except LineError:
            continue
    return Scatter.of(np.concatenate(windows))


@dataclass(frozen=True)
class Extraction:
    """Writes each line that is long enough for `topology`, followed by up to `copies` distorted copies."""

    front_end: FrontEnd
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
            units = self.inventory.spell(to_scan_order(line.text, self.inventory.direction).text)
            try:
                measured = measure_line(line.utterance.path, self.inventory.direction)
                versions = [self.stored(measured, units)]
                edges += [_unit_edges(self.teacher, measured, units)] if self.teacher else []
            except LineError as error:
                faults.append((line.utterance, str(error)))
                continue
            random = np.random.default_rng(zlib.crc32(line.utterance.id.encode(), self.draw))
            if self.copies:
                copies = self.front_end.distorted_frames(measured, self.copies, random, self.strength)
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

    def stored(self, measured: MeasuredLine, units: np.ndarray) -> np.ndarray:
        frames = self.front_end.frames(measured)
        check_length(len(frames), units, self.topology)
        return frames


def _unit_edges(teacher: Model, measured: MeasuredLine, units: np.ndarray) -> np.ndarray:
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
        filled += len(line.text)
    return parts


def shards_in(*folders: Path) -> list[Shard]:
    shards = [Shard(path) for folder in folders for path in sorted(folder.glob("*"))]
    if not shards:
        raise HmmrecError("no line of the corpus can be used")
    return shards
