"""Reading with a list and no other language model: one entry an image, or any row of entries."""

import logging
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Literal, get_args

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import escape, unit_of
from hmmrec.lexicon.lists import holds_tokens
from hmmrec.lm.language import Language, any_of, one_of
from hmmrec.model.record import Model
from hmmrec.search.graph import Graph, compile_graph

log = logging.getLogger(__name__)
Entries = Literal["auto", "one", "many"]
# A search among entries has few hypotheses and no language model to guide it, so it can and must look wider.
CLOSED_SEARCH = {"beam": 60.0, "max_active": 3000, "lattice_beam": 60.0}
_SPARE_LETTERS, _WIDEST_HAND = 2, 1.5


class WordList:
    def __init__(self, model: Model, counts: Mapping[str, float], entries: Entries) -> None:
        if entries not in get_args(Entries):
            raise HmmrecError(f"entries must be one of {', '.join(get_args(Entries))}, not {entries!r}")
        self._model, self._pieces = model, not model.inventory.signs and holds_tokens(counts)
        self._counts = counts if self._pieces else {escape(entry): count for entry, count in counts.items()}
        self._entries = "many" if self._pieces and entries == "auto" else entries
        longest = max(map(len, map(model.inventory.letters_of, filter(model.inventory.can_spell, counts))), default=0)
        frames_a_letter = model.front_end.windows_a_unit / model.front_end.stride
        self._most_frames = _WIDEST_HAND * frames_a_letter * (longest + _SPARE_LETTERS)
        self.one if self._entries != "many" else self.many  # noqa: B018 - so that a list's faults show at once

    def graph_for(self, frame_counts: Iterable[int]) -> Graph:
        """One entry an image, unless most of these images are longer than any entry could be."""
        too_long = [count > self._most_frames for count in frame_counts] if self._entries == "auto" else []
        return self.many if self._entries == "many" or 2 * sum(too_long) > len(too_long) else self.one

    @cached_property
    def one(self) -> Graph:
        return compile_graph(one_of(list(self._counts)), self._model.inventory)

    @cached_property
    def many(self) -> Graph:
        own, tokens = self._model.language, list(self._counts)
        unit = "word" if self._model.inventory.signs or any(" " in token for token in tokens) else unit_of(tokens)
        known = (unit == "char") == (own.unit == "char") and 2 * len(own.ngrams.numbers.keys() & tokens) > len(tokens)
        language = Language(own.ngrams, own.unit, lexicon=tokens) if known else any_of(self._counts, unit)
        return compile_graph(language, self._model.inventory)
