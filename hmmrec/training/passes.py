"""What one pass over the corpus does with one shard: align it, and gather statistics that add up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal, Self

import numpy as np

from hmmrec.array_file import read_array, write_array
from hmmrec.emissions.statistics import Occupancy, accumulate
from hmmrec.features.projection import Projection
from hmmrec.features.store import Shard
from hmmrec.hmm.chains import Chains, build_chains
from hmmrec.hmm.forward_backward import posteriors
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.trellis import Line
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.hmm.viterbi import best_path

UNALIGNED = -1
_BEAM = 150.0
Method = Literal["stored", "viterbi", "baum-welch"]


@dataclass(frozen=True)
class Batch:
    """A shard as training sees it. Its alignment, `links`, is each frame's link in the chains, or UNALIGNED."""

    shard: Shard
    transform: Projection | None = None
    alignment: Path | None = None

    def links(self, find: Callable[[], np.ndarray] | None = None) -> np.ndarray:
        """With `find`, they are found and stored unless they already are."""
        assert self.alignment is not None
        if find and not self.alignment.exists():
            write_array(self.alignment, links := find())
            return links
        return read_array(self.alignment)

    def frames(self) -> np.ndarray:
        return self.transform(self.shard.frames()) if self.transform else self.shard.frames()

    def spellings(self) -> list[np.ndarray]:
        return self.by_line("units")

    def by_line(self, name: str) -> list[np.ndarray]:
        """An array with an entry for each unit, in one part a line."""
        return np.split(self.shard.read(name), self.shard.read("lengths").cumsum()[:-1])

    def chains(self, topology: Topology) -> Chains:
        return build_chains(topology, self.spellings())

    def states(self, model: VisualModel) -> np.ndarray:
        """Each frame's tied state, or UNALIGNED."""
        return per_frame(model.states_of(self.chains(model.topology)), self.links())


@dataclass
class Statistics:
    sums: np.ndarray  # components x expansion
    moves: np.ndarray  # tied states x (LOOP, NEXT, SKIP)
    log_likelihood: float

    def __iadd__(self, other: Self) -> Self:
        self.sums = self.sums.astype(float, copy=False)  # one shard's are float32
        self.sums += other.sums
        self.moves += other.moves
        self.log_likelihood += other.log_likelihood
        return self

    @property
    def frames(self) -> float:
        return float(self.sums[:, 0].sum(dtype=float))


def per_frame(per_link: np.ndarray, links: np.ndarray) -> np.ndarray:
    return np.append(per_link, UNALIGNED).astype(np.int32)[links]


def align(model: VisualModel, batch: Batch) -> np.ndarray:
    """The links of the shard's Viterbi alignment."""
    return _align(model, batch, batch.frames(), batch.chains(model.topology))


def gather(model: VisualModel, method: Method, batch: Batch) -> Statistics:
    """The E step, under the stored alignment, a new one, or all alignments."""
    frames, chains = batch.frames(), batch.chains(model.topology)
    if method == "baum-welch":
        return _gather_all_paths(model, batch, frames, chains)
    links = batch.links(partial(_align, model, batch, frames, chains) if method == "viterbi" else None)
    occupancy = Occupancy.of_path(per_frame(model.states_of(chains), links))
    # After a line's last frame comes the first link of the next chain, so that move counts like any other.
    bounds, following = batch.shard.read("bounds"), np.append(links[1:], 0)
    following[bounds[1:] - 1] = chains.first[1:]
    steps = (following - links)[occupancy.frames]
    moves = np.bincount(3 * occupancy.states + steps, minlength=model.transitions.size).reshape(-1, 3)
    found = accumulate(model.mixtures, frames, occupancy)
    path_score = float((moves[moves > 0] * model.log_transitions[moves > 0]).sum())
    return Statistics(found.sums, moves.astype(float), found.log_likelihood + path_score)


def _lines(model: VisualModel, batch: Batch, chains: Chains) -> Iterator[Line]:
    states, bounds = model.states_of(chains), batch.shard.read("bounds").tolist()
    for number, (start, end) in enumerate(pairwise(bounds)):
        yield Line(states[chains.first[number] : chains.first[number + 1]], model.log_transitions, start, end - start)


def _align(model: VisualModel, batch: Batch, frames: np.ndarray, chains: Chains) -> np.ndarray:
    scorer, links = model.emissions.scorer(frames), np.full(len(frames), UNALIGNED, np.int32)
    for first_link, line in zip(chains.first, _lines(model, batch, chains)):
        if path := best_path(scorer, line, _BEAM * model.emissions.sharpness):
            links[line.first_frame : line.first_frame + line.frames] = first_link + path.links
    return links


def _gather_all_paths(model: VisualModel, batch: Batch, frames: np.ndarray, chains: Chains) -> Statistics:
    scorer, moves = model.emissions.scorer(frames), np.zeros(model.transitions.shape)
    found = list(
        filter(
            None,
            (
                posteriors(scorer, line, _BEAM * model.emissions.sharpness, moves)
                for line in _lines(model, batch, chains)
            ),
        )
    )
    parts = [Occupancy.of_path(np.empty(0, np.int32)), *(line.occupancy for line in found)]
    sums = accumulate(model.mixtures, frames, Occupancy(*map(np.concatenate, zip(*parts)))).sums
    return Statistics(sums, moves, sum(line.log_score for line in found))
