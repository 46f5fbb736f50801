"""The recognizer that users hold."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from hmmrec.corpus.images import ImageLike
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError, LineError
from hmmrec.files import PathLike
from hmmrec.hmm.alignment import align_units
from hmmrec.lexicon.lists import read_lexicon
from hmmrec.model.folder import load_model
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.confidence import confidences, cues_of
from hmmrec.recognizer.language import arpa_graph, own_graph, rescorer_from
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.recognizer.passes import Observation, Passes, by_writer, observe
from hmmrec.recognizer.reading import Reading, locate, on_page
from hmmrec.recognizer.word_list import CLOSED_SEARCH, Entries, WordList
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.units import GARBAGE

log = logging.getLogger(__name__)
Outcome = Reading | LineError
_STRETCH = 1.5  # a line that lacks frames by less than this is crowded, not mislabelled, and is sampled more finely
Detail = Literal["text", "confidence", "lattice"]
_IMAGES_TO_JUDGE = 25
_CALIBRATED_LATTICE_BEAM = 10.0  # a thinner lattice would be sure of everything


class _Search(NamedTuple):
    passes: Passes
    options: SearchOptions


def load(
    folder: PathLike,
    *,
    lm: PathLike | None = None,
    lexicon: PathLike | None = None,
    search: Mapping[str, Any] | None = None,
    rescore: PathLike | None = None,
    entries: Entries = "auto",
) -> "Recognizer":
    """Open a model folder. An ARPA file, a word list and search options may replace the model's own.

    `rescore` is a language model, ARPA or KenLM's binary, for a pass over the lattices. `entries` says whether an
    image holds one entry of `lexicon` or many.
    """
    return Recognizer(load_model(folder), lm=lm, lexicon=lexicon, search=search, rescore=rescore, entries=entries)


class Recognizer:
    """Reads and aligns text lines, or recordings of signing. Threads may share one."""

    def __init__(
        self,
        model: Model,
        *,
        lm: PathLike | None = None,
        lexicon: PathLike | None = None,
        search: Mapping[str, Any] | None = None,
        rescore: PathLike | None = None,
        entries: Entries = "auto",
    ) -> None:
        self.model, self.search, self._chosen = model, model.search.updated(search or {}), search or {}
        if model.translator and (lm is not None or lexicon is not None):
            raise HmmrecError("a seq2seq model takes no other LM or lexicon; it can rescore with an LM")
        if not model.translator and self._chosen.keys() & {"sentences", "hmm_weight"}:
            raise HmmrecError("sentences and hmm_weight are options of a seq2seq model")
        self._graph = None if lm is None else arpa_graph(model, lm, lexicon)
        listed = lm is None and lexicon is not None and read_lexicon(lexicon, model.normalisation)
        self._list = WordList(model, listed, entries) if listed else None
        if entries != "auto" and not listed:
            raise HmmrecError("entries goes with a lexicon and no LM")
        self._passes: dict[bool, Passes] = {}  # for lines, and for single entries
        self._rescorer = None if rescore is None else rescorer_from(rescore, model, self.search.rescore_weight)
        self._unknown_letters: set[str] = set()

    def recognize(self, image: ImageLike, detail: Detail = "confidence") -> Reading:
        """Read one line, from a file, a Pillow image or an array; or one recording. Raises LineError if it cannot.

        `detail` may leave out the confidences ("text"), or add the lattice.
        """
        (outcome,) = self._recognize([(image, "")], self._search_for([image]), False, _checked(detail))
        if isinstance(outcome, LineError):
            raise outcome
        return outcome

    def align(self, image: ImageLike, text: str) -> Reading:
        """Find where each word and character of `text` lies. Raises LineError if it cannot."""
        model = self.model
        if not (text := model.normalisation(text)):
            raise LineError("the transcript is empty")
        line, front_end, scanned = model.load(image), model.front_end, model.inventory.scanned(text)
        frames, units = front_end.frames(line), model.inventory.spell(scanned)
        if len(frames) < model.visual.topology.fewest_frames(units) < _STRETCH * len(frames):
            front_end = front_end.finer(1.2 * _STRETCH)
            frames = front_end.frames(line)
        self._name_unknown({letter for letter, unit in zip(scanned, units[1:]) if unit == GARBAGE})
        bounds = np.searchsorted(align_units(model.visual, frames, units).places, np.arange(1, len(units)))
        return on_page(locate(model.inventory.places_of(text), bounds, front_end, line), image)

    def recognize_corpus(
        self, lines: Sequence[Utterance], jobs: int | None = None, adapt: bool = True, detail: Detail = "confidence"
    ) -> Iterator[Outcome]:
        """Each line's reading or error, in order. A writer's lines help each other, as a region's do."""
        adapt = adapt and self.model.writer_model is not None
        groups = by_writer([line.writer * adapt or line.region for line in lines])
        search = self._search_for([line.source for line in lines])

        def read(group: list[int]) -> list[Outcome]:
            return self._recognize(
                [(lines[index].source, lines[index].region) for index in group],
                search,
                adapt and bool(lines[group[0]].writer),
                _checked(detail),
            )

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
                return LineError(line.fault) if line.fault else self.align(line.source, line.text)
            except LineError as error:
                return error

        with Executor(jobs) as executor:
            yield from executor.map(align, lines, "aligning")

    def _search_for(self, images: Sequence[ImageLike]) -> _Search:
        """With a word list, the images decide whether each is one entry."""
        if self._list is not None:
            graph = self._list.graph_for(self._frame_counts(images))
        else:
            graph = self._graph = self._graph or own_graph(self.model)
        if graph.one_token not in self._passes:
            self._passes[graph.one_token] = Passes(self.model, graph)
            if graph.warning:
                log.warning("%s", graph.warning)
            if self._list is not None:
                log.info("reading %s of the list in each image", "one entry" if graph.one_token else "any entries")
        options = self.search.updated({**CLOSED_SEARCH, **self._chosen}) if graph.one_token else self.search
        return _Search(self._passes[graph.one_token], options)

    def _frame_counts(self, images: Sequence[ImageLike]) -> Iterator[int]:
        for image in images[:: 1 + len(images) // _IMAGES_TO_JUDGE]:
            with suppress(LineError):  # reading meets the image again, and names it
                if not self.model.front_end.is_blank(line := self.model.load(image)):
                    yield len(self.model.front_end.frames(line))

    def _recognize(
        self, images: Sequence[tuple[ImageLike, str]], search: _Search, adapt: bool, detail: Detail
    ) -> list[Outcome]:
        outcomes: list[Outcome] = [Reading("", confidence=None if detail == "text" else 1.0)] * len(images)
        written: dict[int, tuple[Any, Observation]] = {}
        for index, (image, region) in enumerate(images):
            try:
                if not self.model.front_end.is_blank(line := self.model.load(image)):
                    written[index] = (
                        line,
                        observe(self.model, line)._replace(region=region * (not search.passes.one_token)),
                    )
            except LineError as error:
                outcomes[index] = error
        lattices = detail != "text" or self.search.mbr or self._rescorer is not None
        deep = replace(search.options, lattice_beam=max(search.options.lattice_beam, _CALIBRATED_LATTICE_BEAM))
        hypotheses = search.passes.decode([observed for _, observed in written.values()], deep, adapt, lattices)
        for (index, (line, _)), found in zip(written.items(), hypotheses):
            if lattices:
                outcomes[index] = self._from_lattice(LineLattice.of(found, self.model.inventory, deep), line, detail)
            else:
                outcomes[index] = locate(
                    self.model.inventory.text_of(found.units), found.bounds, self.model.front_end, line
                )
        return [on_page(own, image) if isinstance(own, Reading) else own for own, (image, _) in zip(outcomes, images)]

    def _from_lattice(self, lattice: LineLattice, line: Any, detail: Detail) -> Reading:
        model = self.model
        lattice = lattice.rescored(self._rescorer) if self._rescorer else lattice
        cues, units = cues_of(lattice, model), lattice.lattice.units
        logical, sure = (
            model.inventory.text_of(units.label[cues.arcs]),
            None if detail == "text" else confidences(cues, model),
        )
        reading = locate(logical, units.bounds(cues.arcs), model.front_end, line, sure)
        if detail != "lattice":
            return reading
        if self.search.lattice_beam < _CALIBRATED_LATTICE_BEAM:
            lattice = lattice.pruned(self.search.lattice_beam)
        boxes = model.front_end.boxes(line, np.arange(units.frames[-1] + 1), np.zeros(units.frames[-1], bool))
        limits = np.repeat(model.front_end.extent(line), 2)
        return replace(reading, lattice=replace(lattice, boxes=boxes.round().clip(0, limits)))

    def _name_unknown(self, letters: set[str]) -> None:
        for letter in sorted(letters - self._unknown_letters):
            self._unknown_letters.add(letter)
            name = "" if self.model.inventory.signs else f" {unicodedata.name(letter, '')}"
            log.warning("the model lacks %s%s; a garbage unit stands in", self.model.inventory.name_of(letter), name)


def _checked(detail: Detail) -> Detail:
    if detail not in get_args(Detail):
        raise HmmrecError(f"detail must be one of {', '.join(get_args(Detail))}, not {detail!r}")
    return detail
