"""Decoding one writer's lines: a first pass, and a second after fitting the writer to the model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.errors import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.model.record import Model
from hmmrec.search.decoder import Decoder, Hypothesis, SearchOptions
from hmmrec.search.graph import Graph
from hmmrec.text.units import MARGIN

# A writer with more lines than this gets several transforms, which bounds memory and lets cores share the work.
LINES_A_TRANSFORM = 40
_FIRST_PASS_ACTIVE = 0.25  # the transform hardly notices a few more errors


class Passes:
    def __init__(self, model: Model, graph: Graph) -> None:
        self.model, self.decoder = model, Decoder(model.visual, model.inventory, graph)

    def decode(
        self, lines: Sequence[np.ndarray], options: SearchOptions, adapt: bool, lattice: bool = False
    ) -> Iterator[Hypothesis]:
        emissions = self.model.writer_model if adapt and lines else None
        for frames in self.fitted(lines, options) if emissions else lines:
            yield self.decoder.decode(frames, options, emissions, lattice)

    def fitted(self, lines: Sequence[np.ndarray], options: SearchOptions) -> list[np.ndarray]:
        """The lines' frames after their writer's transform, which is estimated from a first pass."""
        quick = replace(options, max_active=max(1, int(_FIRST_PASS_ACTIVE * options.max_active)))
        states = [np.full(len(frames), -1) for frames in lines]
        for frames, found in zip(lines, states):
            units = np.r_[MARGIN, self.decoder.decode(frames, quick).units, MARGIN]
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
