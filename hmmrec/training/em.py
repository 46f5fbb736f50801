"""Expectation-maximisation with mixture splitting."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hmmrec.emissions.statistics import Occupancy, class_sums
from hmmrec.emissions.update import BernoulliRule, GaussianRule, UpdateRule
from hmmrec.errors import HmmrecError
from hmmrec.hmm.visual_model import VisualModel, estimate_transitions
from hmmrec.parallel.executor import Executor
from hmmrec.training.config import HmmOptions
from hmmrec.training.journal import Journal
from hmmrec.training.passes import Batch, Method, Statistics, align, gather

log = logging.getLogger(__name__)
_SHARE_POWER = 0.4
_FRAMES_A_COMPONENT = 30  # at the least
_PASSES_A_SPLIT = 2
_SHARED_VARIANCE_FRAMES = 50.0


@dataclass(frozen=True)
class Trainer:
    """The data of a stage, and how to learn from it. The trainers of one journal share its latest alignment."""

    unaligned: Sequence[Batch]
    rule: UpdateRule
    algorithm: Method
    executor: Executor
    journal: Journal

    @property
    def batches(self) -> list[Batch]:
        folder = self.journal.alignment
        return [replace(own, alignment=folder and folder / f"{n}.npy") for n, own in enumerate(self.unaligned)]

    def align(self, model: VisualModel) -> None:
        self.realign(partial(align, model))

    def realign(self, links_of: Callable[[Batch], np.ndarray]) -> None:
        """`links_of` sees the old alignment, and gives the new one."""
        old, self.journal.alignment = self.batches, self.journal.step()
        list(self.executor.map(partial(_realign, links_of), list(zip(old, self.batches)), "aligning"))

    def gather(self, model: VisualModel, realign: bool) -> Statistics:
        method = self.algorithm if realign or self.algorithm == "baum-welch" else "stored"
        if method == "viterbi":
            self.journal.alignment = self.journal.step()
        work, label = partial(gather, model, method), f"{len(model.mixtures.priors)} components"
        start, shape = time.perf_counter(), (model.mixtures.first, model.tree.asks, model.tree.child)
        found = self.journal.remembered(lambda: vars(self.executor.sum(work, self.batches, label)), shape)
        statistics = Statistics(found["sums"].astype(float, copy=False), found["moves"], float(found["log_likelihood"]))
        if not statistics.frames:
            raise HmmrecError("no line could be aligned with its transcript")
        each, seconds = statistics.log_likelihood / statistics.frames, time.perf_counter() - start
        log.debug("%s, %s: %.3f a frame, in %.2f s", method, label, each, seconds)
        return statistics

    def update(self, model: VisualModel, statistics: Statistics) -> VisualModel:
        transitions = estimate_transitions(statistics.moves, model.topology, model.tree)
        return replace(model, transitions=transitions, emissions=self.rule.estimate(model.mixtures, statistics.sums))

    def iterate(self, model: VisualModel, passes: int, realign_every: int = 1) -> VisualModel:
        for number in range(passes):
            model = self.update(model, self.gather(model, number % realign_every == 0))
        return model

    def grow(self, model: VisualModel, components: int, realign_every: int) -> VisualModel:
        """Split toward that many components in all, with a few passes after each round. Needs a stored alignment."""
        random = np.random.default_rng(0)
        statistics = self.gather(model, False)
        wanted = component_counts(statistics.moves.sum(1), components)
        rounds = int(np.ceil(np.log2(max((wanted / np.diff(model.mixtures.first)).max(), 1))))
        for number in range(1, rounds + 1):
            model = self.update(model, statistics)
            sizes = np.ceil(wanted / 2 ** (rounds - number))
            model = replace(model, emissions=self.rule.split(model.mixtures, sizes, random))
            for _ in range(_PASSES_A_SPLIT):
                model = self.update(model, self.gather(model, False))
            statistics = self.gather(model, (rounds - number) % realign_every == 0)
        return self.update(model, statistics)


def _realign(links_of: Callable[[Batch], np.ndarray], batches: tuple[Batch, Batch]) -> None:
    batches[1].links(partial(links_of, batches[0]))


def component_counts(frames: np.ndarray, total: int) -> np.ndarray:
    """Share components out among states: more for more frames, but far from in proportion."""
    shares = frames**_SHARE_POWER
    return np.clip(
        np.round(total * shares / shares.sum()),
        1,
        np.clip(frames // _FRAMES_A_COMPONENT, 1, 8 * total // len(frames) + 1),
    )


def update_rule(batches: Sequence[Batch], options: HmmOptions, executor: Executor) -> UpdateRule:
    """A Gaussian's floor is a share of the frames' variance or, after LDA, of that within a state."""
    if batches[0].shard.frames().dtype == np.uint8:
        return BernoulliRule(options.smoothing)
    sums = executor.sum(_pooled, batches[:: 1 + len(batches) // 16])
    variances = GaussianRule(1e-6).parameters(sums)["variances"][0]
    return GaussianRule(options.variance_floor * np.minimum(variances, 1), _SHARED_VARIANCE_FRAMES)


def _pooled(batch: Batch) -> np.ndarray:
    frames = batch.frames()
    return class_sums(frames, Occupancy.of_path(np.zeros(len(frames), np.int32)), 1, 2)
