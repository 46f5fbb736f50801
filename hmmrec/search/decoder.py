"""Decoding one line: frames in, units with their boundaries out."""

import math
import threading
from dataclasses import astuple, dataclass
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import float32
from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.scorer import Scorer
from hmmrec.hmm.halves import build_halves
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.options import Options, ranged
from hmmrec.search.beam import NONE, Search, Settings, run_search
from hmmrec.search.graph import Graph
from hmmrec.search.network import build_network
from hmmrec.search.workspace import OVERFLOW, Capacity, new_workspace
from hmmrec.text.speller import build_speller
from hmmrec.text.units import MARGIN, SPACE, Inventory

_WIDENINGS = (1, 4, 16)  # of the beam, while every path that survives stops inside a token


@dataclass(frozen=True)
class SearchOptions(Options):
    """A path scores  visual + lm_scale * (log p(text) - insertion_penalty * letters).  The beam is in LM units too."""

    lm_scale: float = ranged(14.0, 1e-3, 1e3)
    insertion_penalty: float = ranged(0.0, -100, 100)
    beam: float = ranged(15.0, 0.1, math.inf)
    max_active: int = ranged(600, 1, 10_000_000)


@dataclass(frozen=True)
class Hypothesis:
    """Unit i, in scan order and without the margins, covers the frames `bounds[i]` to `bounds[i + 1]`."""

    units: np.ndarray
    bounds: np.ndarray
    log_score: float


class _Path(NamedTuple):
    units: np.ndarray
    ends: np.ndarray
    score: float
    whole: bool


class Decoder:
    """The search network of a model, a lexicon and an LM. Threads may share one."""

    def __init__(
        self, visual: VisualModel, inventory: Inventory, graph: Graph, capacity: Capacity | None = None
    ) -> None:
        self.network = build_network(build_halves(visual), build_speller(inventory), graph.tree, graph.lm)
        self._one_token = graph.one_token
        self.emissions = visual.emissions
        self._first_capacity, self._local = capacity or Capacity(), threading.local()

    def decode(self, frames: np.ndarray, options: SearchOptions, emissions: Mixtures | None = None) -> Hypothesis:
        """`emissions` may stand in for the visual model's own, over the same tied states."""
        scale, scorer = options.lm_scale, (emissions or self.emissions).scorer(frames)
        bonus = -scale * options.insertion_penalty
        for widening in _WIDENINGS:
            beam, active = widening * scale * options.beam, widening * options.max_active
            path = self._search(scorer, Settings(float32(scale), float32(bonus), float32(beam), active), len(frames))
            if path.whole:
                break
        letters = path.units != MARGIN
        if not path.whole:  # half a word is not in the lexicon
            letters[0 if self._one_token else np.flatnonzero(path.units == SPACE).max(initial=0) :] = False
        # The closing margin was given a letter's bonus too.
        return Hypothesis(path.units[letters], np.append(path.ends[0], path.ends[letters]), path.score - bonus)

    def _search(self, scorer: Scorer, settings: Settings, frames: int) -> _Path:
        local = self._local
        if not hasattr(local, "work"):
            self._allocate(self._first_capacity)
        while True:
            trace, score, whole = run_search(Search(self.network, local.work, scorer, settings), frames)
            if (outgrown := local.work.counters[OVERFLOW]) == NONE:
                break
            sizes = list(astuple(local.capacity))
            sizes[outgrown] *= 4
            self._allocate(Capacity(*sizes))
        path = []
        while trace != NONE:
            trace, unit, end = local.work.traces[trace].item()
            path.append((unit, end))
        units, ends = np.array(path[::-1]).T
        return _Path(units, ends, score, whole)

    def _allocate(self, capacity: Capacity) -> None:
        self._local.capacity, self._local.work = capacity, new_workspace(self.network, capacity)
