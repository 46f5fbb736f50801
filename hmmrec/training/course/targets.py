"""What a network should say of a line, as weights on its log posteriors. The HMM's own counts come with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hmmrec.emissions.statistics import Occupancy
from hmmrec.hmm.chains import Chains, build_chains
from hmmrec.hmm.forward_backward import posteriors
from hmmrec.hmm.topology import SKIP
from hmmrec.hmm.trellis import Line
from hmmrec.hmm.viterbi import best_path
from hmmrec.lm.language import Language
from hmmrec.model.record import Model
from hmmrec.training.competitors import CompetitorSearch, competitor_search
from hmmrec.training.config import DiscriminativeOptions
from hmmrec.training.course.examples import Example
from hmmrec.training.criteria import Criterion
from hmmrec.training.lengths import links_between

Method = Literal["framewise", "full sum", "bmmi", "mpe"]
SEQUENCE = DiscriminativeOptions(gamma=0.5, boost=1.0, beam=10.0, max_active=60)
_BEAM = 40.0
_FRAMEWISE_SHARE = 0.1  # in sequence training, whose own gradient says nothing of frames that no competitor disputes
_NOTHING = Occupancy.of_path(np.empty(0, np.int32))


class Target(NamedTuple):
    weights: Occupancy
    moves: np.ndarray  # states x (LOOP, NEXT, SKIP)


@dataclass(frozen=True)
class Targets:
    """`framewise` keeps the example's alignment. The others realign it with the network's own posteriors."""

    model: Model
    method: Method
    weak: Language

    def __call__(self, example: Example, scores: np.ndarray) -> Target:
        visual = self.model.visual
        chains, moves = build_chains(visual.topology, [example.units]), np.zeros(visual.transitions.shape)
        line = Line(visual.states_of(chains), visual.log_transitions, 0, len(scores))
        if self.method == "framewise":
            links = links_between(example.edges / self.model.front_end.columns_a_frame, chains.places, len(scores))
            return _along(line.states, links, moves)
        if self.method == "full sum":
            found = posteriors(visual.emissions.scorer(scores), line, _BEAM, moves)
            return Target(found.occupancy if found else _NOTHING, moves)
        if (path := best_path(visual.emissions.scorer(scores), line, _BEAM)) is None:
            return Target(_NOTHING, moves)
        aligned, against = (
            _along(line.states, path.links, moves).weights,
            self._gradient(example, scores, chains, path.links),
        )
        terms = aligned._replace(weights=_FRAMEWISE_SHARE * aligned.weights), against._replace(weights=-against.weights)
        return Target(Occupancy(*map(np.concatenate, zip(*terms))), moves)

    def _gradient(self, example: Example, scores: np.ndarray, chains: Chains, links: np.ndarray) -> Occupancy:
        assert self.method in ("bmmi", "mpe")
        visual, search = self.model.visual, self._search
        halves = 2 * chains.places[links] + visual.topology.in_tail[chains.slots[links]]
        criterion = Criterion(self.method, SEQUENCE.gamma, SEQUENCE.boost, self.model.search, search.halves)
        return criterion.gradient(visual.emissions, scores, search.of_line(scores, example.units, halves))[1]

    @cached_property
    def _search(self) -> CompetitorSearch:
        return competitor_search(self.model, self.weak, SEQUENCE)


def _along(states: np.ndarray, links: np.ndarray, moves: np.ndarray) -> Target:
    np.add.at(moves, (states[links], np.diff(links, append=len(states)).clip(max=SKIP)), 1)
    return Target(Occupancy.of_path(states[links]), moves)
