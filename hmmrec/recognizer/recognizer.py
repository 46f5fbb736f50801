"""The recognizer that users hold."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hmmrec.corpus.images import ImageLike
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import LineError
from hmmrec.features.measured_line import MeasuredLine, measure_line
from hmmrec.files import PathLike
from hmmrec.hmm.alignment import align_units
from hmmrec.model.folder import load_model
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.language import other_graphs, own_graphs
from hmmrec.recognizer.passes import Passes, by_writer
from hmmrec.recognizer.reading import Reading, locate
from hmmrec.search.decoder import Hypothesis
from hmmrec.text.bidi import to_scan_order
from hmmrec.text.units import GARBAGE

log = logging.getLogger(__name__)
Outcome = Reading | LineError
_STRETCH = 1.5  # a line that lacks frames by less than this is crowded, not mislabelled, and is sampled more finely


def load(
    folder: PathLike,
    *,
    lm: PathLike | None = None,
    lexicon: PathLike | None = None,
    search: Mapping[str, Any] | None = None,
) -> "Recognizer":
    """Open a model folder. An ARPA file, a word list and search options may replace the model's own."""
    return Recognizer(load_model(folder), lm=lm, lexicon=lexicon, search=search)


class Recognizer:
    """Reads and aligns text lines. Threads may share one."""

    def __init__(
        self,
        model: Model,
        *,
        lm: PathLike | None = None,
        lexicon: PathLike | None = None,
        search: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.search = model, model.search.updated(search or {})
        self._graphs = None if lm is None and lexicon is None else other_graphs(model, lm, lexicon)
        self._unknown_letters: set[str] = set()

    def recognize(self, image: ImageLike) -> Reading:
        """Read one line, from a file, a Pillow image or an array. Raises LineError if it cannot be read."""
        (outcome,) = self._recognize([image], adapt=False)
        if isinstance(outcome, LineError):
            raise outcome
        return outcome

    def align(self, image: ImageLike, text: str) -> Reading:
        """Find where each word and character of `text` lies. Raises LineError if it cannot."""
        model, direction = self.model, self.model.inventory.direction
        if not (text := model.normalisation(text)):
            raise LineError("the transcript is empty")
        line = measure_line(image, direction)
        front_end, scanned = model.front_end, to_scan_order(text, direction)
        frames, units = front_end.frames(line), model.inventory.spell(scanned.text)
        if len(frames) < model.visual.topology.fewest_frames(units) < _STRETCH * len(frames):
            front_end = replace(front_end, frames_per_stroke=1.2 * _STRETCH * front_end.frames_per_stroke)
            frames = front_end.frames(line)
        self._name_unknown({letter for letter, unit in zip(scanned.text, units[1:]) if unit == GARBAGE})
        bounds = np.searchsorted(align_units(model.visual, frames, units).places, np.arange(1, len(units)))
        return locate(text, np.argsort(scanned.source).tolist(), bounds, front_end, line)

    def recognize_corpus(
        self, lines: Sequence[Utterance], jobs: int | None = None, adapt: bool = True
    ) -> Iterator[Outcome]:
        """Each line's reading, or the error that it met, in order. Lines of one writer help each other."""
        adapt = adapt and self.model.writer_model is not None
        groups = by_writer([line.writer * adapt for line in lines])
        self._passes  # noqa: B018 - built once here, not once a thread

        def read(group: list[int]) -> list[Outcome]:
            return self._recognize([lines[index].path for index in group], adapt and bool(lines[group[0]].writer))

        waiting: dict[int, Outcome] = {}
        due = 0
        with Executor(jobs) as executor:
            for outcomes, group in zip(executor.map(read, groups, "decoding"), groups):
                waiting.update(zip(group, outcomes))
                while due in waiting:
                    yield waiting.pop(due)
                    due += 1

    def align_corpus(self, lines: Sequence[Utterance], jobs: int | None = None) -> Iterator[Outcome]:
        """Each line's alignment with its own text, or the error that it met, in order."""

        def align(line: Utterance) -> Outcome:
            try:
                return LineError(line.fault) if line.fault else self.align(line.path, line.text)
            except LineError as error:
                return error

        with Executor(jobs) as executor:
            yield from executor.map(align, lines, "aligning")

    @cached_property
    def _passes(self) -> Passes:
        graphs = self._graphs or own_graphs(self.model)
        if graphs.lines.warning:
            log.warning("%s", graphs.lines.warning)
        return Passes(self.model, graphs)

    def _recognize(self, images: Sequence[ImageLike], adapt: bool) -> list[Outcome]:
        outcomes: list[Outcome] = [Reading("")] * len(images)
        written: dict[int, tuple[MeasuredLine, np.ndarray]] = {}
        for index, image in enumerate(images):
            try:
                if (line := measure_line(image, self.model.inventory.direction)).geometry:
                    written[index] = line, self.model.front_end.frames(line)
            except LineError as error:
                outcomes[index] = error
        hypotheses = self._passes.decode([frames for _, frames in written.values()], self.search, adapt)
        for (index, (line, _)), hypothesis in zip(written.items(), hypotheses):
            outcomes[index] = self._reading(hypothesis, line)
        return outcomes

    def _reading(self, hypothesis: Hypothesis, line: MeasuredLine) -> Reading:
        logical = self._passes.text_of(hypothesis)
        return locate(logical.text, logical.source, hypothesis.bounds, self.model.front_end, line)

    def _name_unknown(self, letters: set[str]) -> None:
        for letter in sorted(letters - self._unknown_letters):
            self._unknown_letters.add(letter)
            log.warning(
                "the model lacks U+%04X %s; a garbage unit stands in", ord(letter), unicodedata.name(letter, "")
            )
