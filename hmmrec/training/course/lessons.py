"""The batches of a course: lines of like length, some put together from pieces, all freshly distorted."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.features.store import Shard
from hmmrec.model.record import Model
from hmmrec.training.course.examples import Example, distorted, examples_in
from hmmrec.training.course.pace import ROUND_LETTERS, Pace
from hmmrec.training.course.pieces import Pieces, Words
from hmmrec.training.lines import Lines, sample
from hmmrec.training.run import Run

_TEXT_LETTERS = 1_000_000
_BATCHES_SORTED = 12  # lines are sorted by length within so many batches
_LONG_LINE = 4_000  # columns; longer lines come in smaller batches


class Lesson(NamedTuple):
    examples: list[Example]
    inputs: list[np.ndarray]


class Lessons:
    def __init__(self, run: Run, model: Model, lines: Lines, shards: Sequence[Shard], pace: Pace) -> None:
        self._executor, self._model, self._shards, self._pace = run.executor, model, shards, pace
        self.texts, outside = [line.text for line in sample(lines, _TEXT_LETTERS)], run.outside(model.inventory)
        sources = [Counter(" ".join(self.texts).split()), *([outside.words] if outside else [])]
        self._words = Words(sources, model.inventory)
        self._groups = math.ceil(sum(int(shard.read("lengths").sum()) for shard in shards) / ROUND_LETTERS)

    def of_round(self, number: int, random: np.random.Generator, windows: bool) -> tuple[int, Iterator[Lesson]]:
        """How many there are, and each. The inputs are the `windows`, or else the normalised lines."""
        front_end, strength = self._model.front_end, self._pace.options.distortion

        def lesson(batch: tuple[list[Example], int]) -> Lesson:
            examples = [distorted(line, front_end, strength, seed) for seed, line in enumerate(*batch)]
            return Lesson(examples, [front_end.windows(own.pixels) if windows else own.pixels for own in examples])

        batches = self._batches(self._lines(number, random), random)
        return len(batches), self._executor.map_here(lesson, batches, f"round {number + 1}")

    def _lines(self, number: int, random: np.random.Generator) -> list[Example]:
        """A round's lines, from one group of shards. The groups are dealt anew once all have had their turn."""
        epoch, turn = divmod(number, self._groups)
        dealt = np.random.default_rng(epoch).permutation(len(self._shards))[turn :: self._groups]
        pool = [example for shard in dealt for example in examples_in(self._shards[shard])]
        passes = self._pace.letters / self._pace.rounds / sum(len(example.units) - 2 for example in pool)
        order = np.concatenate([random.permutation(len(pool)) for _ in range(math.ceil(passes))])
        lines = [pool[index] for index in order[: math.ceil(passes * len(pool))]]
        if share := self._pace.options.pieces:
            pieces = Pieces(pool, self._model.inventory, self._words)
            lines = [pieces.like(line, random) if random.random() < share else line for line in lines]
        return lines

    def _batches(self, lines: list[Example], random: np.random.Generator) -> list[tuple[list[Example], int]]:
        """Lines of like length, and a seed."""
        size, batches = self._pace.options.batch, list[list[Example]]()
        for start in range(0, len(lines), _BATCHES_SORTED * size):
            batches.append([])
            for line in sorted(lines[start : start + _BATCHES_SORTED * size], key=lambda line: len(line.pixels)):
                if batches[-1] and (len(batches[-1]) + 1) * max(len(line.pixels), _LONG_LINE) > size * _LONG_LINE:
                    batches.append([])
                batches[-1].append(line)
        return [(batches[index], int(random.integers(2**62))) for index in random.permutation(len(batches))]
