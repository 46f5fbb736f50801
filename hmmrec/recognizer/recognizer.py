"""The recognizer that users hold."""

import logging
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, get_args

from hmmrec.corpus.images import ImageLike
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError, LineError
from hmmrec.files import PathLike
from hmmrec.lexicon.lists import read_lexicon
from hmmrec.model.folder import load_model
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.parallel.options import Cluster, executor_on
from hmmrec.recognizer.aligner import aligned, aligned_line
from hmmrec.recognizer.language import arpa_graph, own_graph, rescorer_from
from hmmrec.recognizer.passes import Passes, by_writer
from hmmrec.recognizer.reader import Detail, Group, Reader
from hmmrec.recognizer.reading import Outcome, Reading
from hmmrec.recognizer.word_list import CLOSED_SEARCH, Entries, WordList
from hmmrec.spool import reordered

log = logging.getLogger(__name__)
_IMAGES_TO_JUDGE = 25


def load(
    folder: PathLike,
    *,
    lm: PathLike | None = None,
    lexicon: PathLike | None = None,
    search: Mapping[str, Any] | None = None,
    rescore: PathLike | None = None,
    entries: Entries = "auto",
) -> Recognizer:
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
        defaults = model.search if lexicon is None else model.search.for_closed_vocabulary()
        self.model, self.search, self._chosen = model, defaults.updated(search or {}), search or {}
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
        (outcome,) = self._reader([image], _checked(detail))(Group([image], [""], False))
        if isinstance(outcome, LineError):
            raise outcome
        return outcome

    def align(self, image: ImageLike, text: str) -> Reading:
        """Find where each word and character of `text` lies. Raises LineError if it cannot."""
        reading, lacking = aligned(self.model, image, text)
        self._name_unknown(lacking)
        return reading

    def recognize_corpus(
        self,
        lines: Sequence[Utterance],
        jobs: int | None = None,
        adapt: bool = True,
        detail: Detail = "confidence",
        cluster: Cluster = None,
    ) -> Iterator[Outcome]:
        """Each line's reading or error, in order. A writer's lines help each other, as a region's do."""
        with executor_on(cluster, jobs) as executor:
            yield from self.readings(lines, executor, adapt, _checked(detail))

    def align_corpus(
        self, lines: Sequence[Utterance], jobs: int | None = None, cluster: Cluster = None
    ) -> Iterator[Outcome]:
        """Each line's alignment with its own text, or the error that it met, in order."""
        with executor_on(cluster, jobs) as executor:
            yield from self.alignments(lines, executor)

    def readings(
        self, lines: Sequence[Utterance], executor: Executor, adapt: bool = True, detail: Detail | None = "confidence"
    ) -> Iterator[Outcome]:
        executor.require_shared(*(line.path for line in lines[:1]))
        adapt = adapt and self.model.writer_model is not None
        indices = by_writer(line.writer * adapt or line.region for line in lines)
        reader = self._reader([line.source for line in lines[:: 1 + len(lines) // _IMAGES_TO_JUDGE]], detail)
        groups = (
            Group([line.source for line in own], [line.region for line in own], adapt and bool(own[0].writer))
            for own in ([lines[index] for index in group] for group in indices)
        )
        outcomes = executor.map(reader, groups, "decoding", len(indices))
        return reordered(pair for found, group in zip(outcomes, indices) for pair in zip(group, found))

    def alignments(self, lines: Sequence[Utterance], executor: Executor) -> Iterator[Outcome]:
        executor.require_shared(*(line.path for line in lines[:1]))
        for outcome, lacking in executor.map(partial(aligned_line, self.model), lines, "aligning"):
            self._name_unknown(lacking)
            yield outcome

    def _reader(self, images: Sequence[ImageLike], detail: Detail | None) -> Reader:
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
        return Reader(self._passes[graph.one_token], options, self._rescorer, detail)

    def _frame_counts(self, images: Sequence[ImageLike]) -> Iterator[int]:
        for image in images:
            with suppress(LineError):  # reading meets the image again, and names it
                if not self.model.front_end.is_blank(line := self.model.load(image)):
                    yield len(self.model.front_end.frames(line))

    def _name_unknown(self, letters: set[str]) -> None:
        for letter in sorted(letters - self._unknown_letters):
            self._unknown_letters.add(letter)
            name = "" if self.model.inventory.signs else f" {unicodedata.name(letter, '')}"
            log.warning("the model lacks %s%s; a garbage unit stands in", self.model.inventory.name_of(letter), name)


def _checked(detail: Detail) -> Detail:
    if detail not in get_args(Detail):
        raise HmmrecError(f"detail must be one of {', '.join(get_args(Detail))}, not {detail!r}")
    return detail
