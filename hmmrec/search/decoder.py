"""Decoding one line: frames in, units with their boundaries out."""

import math
import threading
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hmmrec.compiled.jit import float32
from hmmrec.emissions.scorer import Emissions, all_scores
from hmmrec.hmm.halves import build_halves
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lattice.lattice import UnitLattice
from hmmrec.lattice.paths import best_path
from hmmrec.options import Options, ranged
from hmmrec.search.beam import run_search
from hmmrec.search.graph import Graph
from hmmrec.search.hypotheses import Search, Settings
from hmmrec.search.network import build_network
from hmmrec.search.prefix_tree import OPEN
from hmmrec.search.prospects import Prospects, build_loop, prospects_of
from hmmrec.search.traces import NONE, lattice_of
from hmmrec.search.workspace import HISTORY, OVERFLOW, TRACES, Capacity, new_workspace
from hmmrec.text.speller import build_speller
from hmmrec.text.units import MARGIN, SPACE, Inventory

_LETTER_COST = 1.25  # what the language model usually takes, in nats
_CLOSED_BEAM = 40.0
_WIDENINGS = (1, 4, 16)  # of the beam, while every path that survives stops inside a token


@dataclass(frozen=True)
class SearchOptions(Options):
    """A path scores  visual + lm_scale * (log p(text) - insertion_penalty * letters).  The beam is in LM units too."""

    lm_scale: float = ranged(14.0, 1e-3, 1e3)
    insertion_penalty: float = ranged(0.0, -100, 100)
    beam: float = ranged(15.0, 0.1, math.inf)
    max_active: int = ranged(300, 1, 10_000_000)
    lattice_beam: float = ranged(12.0, 0, math.inf)
    mbr: bool = False
    rescore_weight: float = ranged(0.6, 0, 1)
    # Of a seq2seq model: the sentences that its Transformer keeps, and the HMM's share in choosing among them.
    sentences: int = ranged(5, 1, 1000)
    hmm_weight: float = ranged(0.5, 0, 1)

    def for_closed_vocabulary(self) -> Self:
        """An unknown word costs every path dearly, and those that put the cost off would crowd out the right one."""
        return replace(self, beam=max(self.beam, _CLOSED_BEAM))


@dataclass(frozen=True)
class Hypothesis:
    """A `path` of arcs through a lattice."""

    lattice: UnitLattice
    path: np.ndarray
    log_score: float
    history: int = NONE  # the language model's state before the end of the line, if it was asked for

    @cached_property
    def letter_arcs(self) -> np.ndarray:
        return self.path[self.lattice.arcs.label[self.path] != MARGIN]

    @property
    def units(self) -> np.ndarray:
        """In scan order, without the margins."""
        return self.lattice.arcs.label[self.letter_arcs]

    @property
    def bounds(self) -> np.ndarray:
        """Unit i covers the frames `bounds[i]` to `bounds[i + 1]`."""
        return self.lattice.arcs.bounds(self.letter_arcs)


class Decoder:
    """The search network of a model, a lexicon and an LM. Threads may share one."""

    def __init__(
        self, visual: VisualModel, inventory: Inventory, graph: Graph, capacity: Capacity | None = None
    ) -> None:
        loop = build_loop(halves := build_halves(visual), inventory.letter_of_unit)
        self.network = build_network(halves, loop, build_speller(inventory), graph.tree, graph.lm)
        self._one_token = graph.one_token
        opening = graph.tree.edges[graph.tree.first[OPEN] : graph.tree.end[OPEN]]
        gaps = opening["first_token"][(opening["letter"] == SPACE) & (opening["is_last"] > 0)]
        self._gap = int(gaps[0]) if len(gaps) else NONE  # a character model has one
        self.emissions = visual.emissions
        self._first_capacity, self._local = capacity or Capacity(), threading.local()

    def decode(
        self,
        frames: np.ndarray,
        options: SearchOptions,
        emissions: Emissions | None = None,
        lattice: bool = False,
        after: int | None = None,
        stride: int = 1,
    ) -> Hypothesis:
        """`emissions` may stand in for the visual model's own. Without `lattice`, the result's has just one path.

        A line of running text comes `after` the last one's history, or after NONE if it is the first. With a
        `stride`, only one frame in so many is scored, and stands for its neighbours.
        """
        lm, goes_on = self.network.lm, after is not None and 0 <= after < len(self.network.lm.backoff_state)
        context = (int(after or 0), self._gap, True) if goes_on else (int(lm.start), NONE, after is not None)
        scale, scored = options.lm_scale, frames[min(stride // 2, len(frames) - 1) :: stride]
        scores = all_scores((emissions or self.emissions).scorer(scored), len(scored))
        scores = scores.take(np.arange(len(frames)) // stride, 0, mode="clip") if stride > 1 else scores
        bonus, lattice_beam = -scale * options.insertion_penalty, scale * options.lattice_beam if lattice else 0.0
        prospects = prospects_of(self.network.loop, scores, bonus - scale * _LETTER_COST)
        for widening in _WIDENINGS:
            beam, active = widening * scale * options.beam, widening * options.max_active
            settings = Settings(float32(scale), float32(bonus), float32(beam), active, float32(lattice_beam), *context)
            traces, last, whole = self._search(prospects, settings, len(frames))
            if whole:
                break
        found = lattice_of(traces, last, self.network.halves, lattice_beam if whole else 0.0, scale, bonus)
        scores = found.arcs.scores(scale, options.insertion_penalty)
        path = best_path(found.arcs, scores)
        score, labels = scores[path].sum() - 2 * bonus, found.arcs.label  # the margins are no letters
        if not whole:  # half a word is not in the lexicon
            labels[1 if self._one_token else np.flatnonzero(labels == SPACE).max(initial=1) :] = MARGIN
        return Hypothesis(
            found, path, float(score), int(self._local.work.counters[HISTORY]) if after is not None else NONE
        )

    def _search(self, prospects: Prospects, settings: Settings, frames: int) -> tuple[np.ndarray, int, bool]:
        local = self._local
        if not hasattr(local, "work"):
            self._allocate(self._first_capacity)
        while True:
            last, whole = run_search(Search(self.network, local.work, prospects, settings), frames)
            if (outgrown := local.work.counters[OVERFLOW]) == NONE:
                return local.work.traces[: local.work.counters[TRACES]], last, whole
            sizes = list(astuple(local.capacity))
            sizes[outgrown] *= 4
            self._allocate(Capacity(*sizes))

    def _allocate(self, capacity: Capacity) -> None:
        self._local.capacity, self._local.work = capacity, new_workspace(self.network, capacity)
