"""Decoding one writer's lines: a first pass, and a second after fitting the writer to the model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.emissions.mixtures import Mixtures
from hmmrec.errors import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.model.record import Model
from hmmrec.recognizer.language import Graphs
from hmmrec.search.decoder import Decoder, Hypothesis, SearchOptions
from hmmrec.text.units import MARGIN, SPACE

# A writer with more lines than this gets several transforms, which bounds memory and lets cores share the work.
LINES_A_TRANSFORM = 40
_FIRST_PASS_ACTIVE = 0.25  # the transform hardly notices a few more errors
_SURELY_SEVERAL = 3  # gaps
_SINGLE_ENTRY_MARGIN = 1.0  # a letter, in the language model's units


class Passes:
    def __init__(self, model: Model, graphs: Graphs) -> None:
        self.model, self._decoders = model, [Decoder(model.visual, model.inventory, graph) for graph in graphs if graph]

    def decode(
        self, lines: Sequence[np.ndarray], options: SearchOptions, adapt: bool, lattice: bool = False
    ) -> Iterator[Hypothesis]:
        emissions = self.model.writer_model if adapt and lines else None
        for frames in self.fitted(lines, options) if emissions else lines:
            yield self.search(frames, options, emissions, lattice)

    def search(
        self, frames: np.ndarray, options: SearchOptions, emissions: Mixtures | None = None, lattice: bool = False
    ) -> Hypothesis:
        """With a list of words, one entry is the answer unless several fit far better."""
        found = self._decoders[0].decode(frames, options, emissions, lattice)
        if self._decoders[1:] and (found.units == SPACE).sum() < _SURELY_SEVERAL:
            single = self._decoders[1].decode(frames, options, emissions, lattice)
            margin = _SINGLE_ENTRY_MARGIN * options.lm_scale * len(found.units)
            if len(single.units) and (single.log_score > found.log_score - margin or not len(found.units)):
                return single
        return found

    def fitted(self, lines: Sequence[np.ndarray], options: SearchOptions) -> list[np.ndarray]:
        """The lines' frames after their writer's transform, which is estimated from a first pass."""
        quick = replace(options, max_active=max(1, int(_FIRST_PASS_ACTIVE * options.max_active)))
        states = [np.full(len(frames), -1) for frames in lines]
        for frames, found in zip(lines, states):
            units = np.r_[MARGIN, self.search(frames, quick).units, MARGIN]
            with suppress(LineError):  # a search that did not reach the end of the line
                found[:] = align_units(self.model.visual, frames, units).states
        transform = self._fitter.fit(np.concatenate(lines), np.concatenate(states))
        return [transform(frames) for frames in lines]

    @cached_property
    def _fitter(self) -> WriterFitter:
        assert self.model.writer_model is not None
        return WriterFitter(self.model.writer_model)


def by_writer(writers: Sequence[str]) -> list[list[int]]:
    """The indices of lines in groups that share a transform. A line with no writer stands alone."""
    indices: dict[str | int, list[int]] = {}
    for index, writer in enumerate(writers):
        indices.setdefault(writer or index, []).append(index)
    parts = (np.array_split(lines, -(-len(lines) // LINES_A_TRANSFORM)) for lines in indices.values())
    return sorted(group.tolist() for groups in parts for group in groups)
