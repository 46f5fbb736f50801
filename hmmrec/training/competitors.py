"""What a shard's lines might be misread as: lattices under a weak language model, with the reference woven in."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.features.store import Shard
from hmmrec.hmm.segments import Segments
from hmmrec.lattice.errors import SILENT, arc_errors
from hmmrec.lattice.lattice import Lattice, UnitLattice
from hmmrec.lattice.union import in_series, union
from hmmrec.lexicon.lexicon import SPACE_TOKEN
from hmmrec.lexicon.tokeniser import Tokeniser
from hmmrec.lm.language import Language
from hmmrec.lm.text import Text, estimate_from_text
from hmmrec.model.record import Model
from hmmrec.search.decoder import Decoder
from hmmrec.search.graph import compile_graph
from hmmrec.text.units import MARGIN, SPACE, Inventory
from hmmrec.training.config import DiscriminativeOptions
from hmmrec.training.passes import UNALIGNED, Batch, align


class Competitors(NamedTuple):
    """The lattices of several lines, in series. Many arcs share a segment, so those are listed apart."""

    lattice: Lattice
    segments: Segments
    halves: np.ndarray  # arcs x the segments of their head and tail
    errors: np.ndarray  # of each arc
    reference: np.ndarray  # its arcs

    def write(self, shard: Shard) -> None:
        for name, array in zip(_STORED, (*self.lattice, *self.segments, *self[2:]), strict=True):
            shard.write(f"lattice-{name}", array.astype(np.float32 if array.dtype.kind == "f" else np.int32))

    @classmethod
    def read(cls, shard: Shard) -> Competitors:
        *arrays, halves, errors, reference = (shard.read(f"lattice-{name}") for name in _STORED)
        cut = len(Lattice._fields)
        return cls(Lattice(*arrays[:cut]), Segments(*arrays[cut:]), halves, errors, reference)


_STORED = (*Lattice._fields, *Segments._fields, *Competitors._fields[2:])


class CompetitorSearch:
    """`model` holds the weak language model, over characters, and the options of the search."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._decoder = Decoder(model.visual, model.inventory, compile_graph(model.language, model.inventory))
        self.halves = self._decoder.network.halves

    def write(self, batch: Batch) -> bool:
        """Store the shard's competitors; False if no line can be aligned."""
        visual = self.model.visual
        frames, chains, links = batch.frames(), batch.chains(visual.topology), align(visual, batch)
        half_of_link = 2 * chains.places + visual.topology.in_tail[chains.slots]
        lines, starts = [], []
        for units, (start, end) in zip(batch.spellings(), pairwise(batch.shard.read("bounds").tolist())):
            if links[start] != UNALIGNED:
                lines.append(self.of_line(frames[start:end], units, half_of_link[links[start:end]]))
                starts.append(start)
        if lines:
            _joined(lines, starts).write(batch.shard)
        return bool(lines)

    def _reference(self, units: np.ndarray, half_of_frame: np.ndarray) -> UnitLattice:
        """As in the search, an arc pays for the letter after it."""
        cuts = np.searchsorted(half_of_frame, half_of_frame[0] - 1 + np.arange(2 * len(units) + 1)).astype(np.int32)
        letters = [SPACE_TOKEN if unit == SPACE else self.model.inventory.units[unit].letter for unit in units[1:-1]]
        lm, nodes = np.append(self.model.language.ngrams.token_scores([letters]), 0), np.arange(len(units) + 1)
        arcs = Lattice(cuts[::2], nodes[:-1], nodes[1:], units, np.ones_like(units), np.zeros(len(units)), lm)
        halves = self.halves.head[np.roll(units, 1), units], self.halves.tail[units, np.roll(units, -1)]
        return UnitLattice(arcs, np.column_stack(halves), cuts[1::2])

    def of_line(self, frames: np.ndarray, units: np.ndarray, half_of_frame: np.ndarray) -> Competitors:
        """`half_of_frame` is the line's alignment: it counts the halves of `units` from any start."""
        truth = self._reference(units, half_of_frame)
        found = self._decoder.decode(frames, self.model.search, lattice=True).lattice
        (arcs, halves, middles), reference = union(truth, found)
        letters = self.model.inventory.letter_of_unit
        said, wanted = (np.where(units == MARGIN, SILENT, letters[units]) for units in (arcs.label, truth.arcs.label))
        cuts = np.column_stack([arcs.frames[arcs.source], middles, arcs.frames[arcs.target]])
        shape = (len(frames) + 1, len(self.halves.unit), len(frames) + 1)
        keys, numbers = np.unique(np.ravel_multi_index((cuts[:, :2], halves, cuts[:, 1:]), shape), return_inverse=True)
        start, half, end = np.unravel_index(keys, shape)
        errors = arc_errors(arcs, said, wanted, truth.arcs.frames)
        return Competitors(arcs, Segments(half, start, end), numbers.reshape(-1, 2), errors, reference)


def competitor_search(model: Model, weak: Language, options: DiscriminativeOptions) -> CompetitorSearch:
    search = replace(model.search, beam=options.beam, lattice_beam=options.beam, max_active=options.max_active)
    return CompetitorSearch(replace(model, language=weak, search=search))


def weak_language(transcripts: Sequence[str], inventory: Inventory, options: DiscriminativeOptions) -> Language:
    """The model's own language knows the transcripts by heart, and would leave them no competitors."""
    letters = Tokeniser(lambda word: list(inventory.letters_of(word)), SPACE_TOKEN)
    return Language(estimate_from_text(Text(transcripts), letters, options.lm_order), "char")


def _joined(lines: Sequence[Competitors], first_frames: Sequence[int]) -> Competitors:
    lattices, segments, halves, errors, references = zip(*lines)
    moved = ((half, start + frame, end + frame) for (half, start, end), frame in zip(segments, first_frames))
    return Competitors(
        in_series(lattices),
        Segments(*map(np.concatenate, zip(*moved))),
        np.concatenate([own + first for own, first in zip(halves, offsets([len(part.half) for part in segments]))]),
        np.concatenate(errors),
        np.concatenate([own + first for own, first in zip(references, offsets([len(part) for part in errors]))]),
    )
