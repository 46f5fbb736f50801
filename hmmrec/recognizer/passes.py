"""Decoding one writer's lines: a first pass, and a second after fitting the writer to the model."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.errors import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.lattice.lattice import ranges
from hmmrec.model.record import Model
from hmmrec.neural.seq2seq.translator import sentence_of
from hmmrec.parallel.executor import Resident
from hmmrec.recognizer.translation import Candidate, candidates, combined
from hmmrec.search.decoder import Decoder, Hypothesis, SearchOptions
from hmmrec.search.graph import Graph
from hmmrec.search.traces import NONE
from hmmrec.spool import Spool
from hmmrec.text.units import MARGIN

# A writer with more lines than this gets several transforms, which bounds memory and lets cores share the work.
LINES_A_TRANSFORM = 40
_FIRST_PASS_ACTIVE, _FIRST_PASS_STRIDE = 0.2, 3  # the transform hardly notices a few more errors
_HYPHENS = frozenset("-¬⸗=‐")  # what follows one is the rest of a word


class Observation(NamedTuple):
    frames: np.ndarray
    inputs: np.ndarray | None = None  # of a seq2seq model's Transformer
    region: str = ""  # the language model's history carries on within one


def observe(model: Model, source: Any) -> Observation:
    front_end, normalised = model.front_end, model.front_end.normalised(source)
    return Observation(front_end.features(normalised), front_end.windows(normalised) if model.translator else None)


class Passes(Resident):
    def __init__(self, model: Model, graph: Graph) -> None:
        self.model, self.decoder = model, Decoder(model.visual, model.inventory, graph)
        self.one_token = graph.one_token

    def decode(
        self, lines: Sequence[Observation], options: SearchOptions, adapt: bool, lattice: bool = False
    ) -> Iterator[Hypothesis]:
        fitted = adapt and bool(lines) and self.model.writer_model is not None
        history, region = NONE, ""
        for line in self.fitted(lines, options) if fitted else lines:
            after = (history if line.region == region else NONE) if line.region else None
            yield (found := self.read(line, options, fitted, lattice, after))
            broken = len(found.units) > 0 and self.model.inventory.units[found.units[-1]].letter in _HYPHENS
            history, region = NONE if broken else found.history, line.region

    def read(
        self,
        line: Observation,
        options: SearchOptions,
        fitted: bool,
        lattice: bool,
        after: int | None = None,
    ) -> Hypothesis:
        """`fitted` says whether the frames have been through their writer's transform."""
        if self.model.translator is None:
            return self.decoder.decode(
                line.frames, options, self.model.writer_model if fitted else None, lattice, after
            )
        return combined(self.candidates(line, options, fitted), options)

    def candidates(self, line: Observation, options: SearchOptions, fitted: bool) -> list[Candidate]:
        """A seq2seq model's best sentences, and its HMM's."""
        assert line.inputs is not None
        emissions = self.model.writer_model if fitted else None
        own = [sentence_of(self.decoder.decode(line.frames, options, emissions).units)] if options.hmm_weight else []
        visual = replace(self.model.visual, emissions=emissions) if emissions else self.model.visual
        return candidates(self.model, visual, line.inputs, line.frames, options.sentences, own)

    def fitted(self, observed: Sequence[Observation], options: SearchOptions) -> list[Observation]:
        """The lines' frames after their writer's transform, which is estimated from a first pass."""
        quick = replace(options, max_active=max(1, int(_FIRST_PASS_ACTIVE * options.max_active)))
        lines, stride = [line.frames for line in observed], 1 if self.model.inventory.signs else _FIRST_PASS_STRIDE
        states = [np.full(len(frames), -1) for frames in lines]
        for frames, found in zip(lines, states):
            units = np.r_[MARGIN, self.decoder.decode(frames, quick, stride=stride).units, MARGIN]
            with suppress(LineError):  # a search that did not reach the end of the line
                found[:] = align_units(self.model.visual, frames, units).states
        transform = self._fitter.fit(np.concatenate(lines), np.concatenate(states))
        return [line._replace(frames=transform(line.frames)) for line in observed]

    @cached_property
    def _fitter(self) -> WriterFitter:
        assert self.model.writer_model is not None
        return WriterFitter(self.model.writer_model)


def by_writer(writers: Iterable[str]) -> Spool[list[int]]:
    """The indices of lines in groups that share a transform, by their first. A line with no writer stands alone."""
    firsts: dict[str, int] = {}
    codes = np.fromiter((firsts.setdefault(own, index) if own else index for index, own in enumerate(writers)), int)
    order, sizes = np.argsort(codes, kind="stable"), np.unique(codes, return_counts=True)[1]
    parts = -(-sizes // LINES_A_TRANSFORM)
    size, count, rank = sizes.repeat(parts), parts.repeat(parts), ranges(0 * parts, parts)
    bounds = offsets(size // count + (rank < size % count))
    return Spool(order[bounds[own] : bounds[own + 1]].tolist() for own in np.argsort(order[bounds[:-1]]))
