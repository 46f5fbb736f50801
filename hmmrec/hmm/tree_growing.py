"""Growing the tying tree (CART) from statistics, and finding questions by clustering."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy.cluster.hierarchy import linkage

from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree import LEAF, Tree

Likelihood = Callable[[np.ndarray], np.ndarray]
_MOST_CLUSTERED = 400


@dataclass(frozen=True)
class ContextStatistics:
    """A row of `sums` for each pair of slot and neighbour that training saw; column 0 counts frames."""

    slots: np.ndarray
    neighbours: np.ndarray
    sums: np.ndarray

    def pooled(self, classes: np.ndarray, count: int) -> np.ndarray:
        """The sums of the rows in each of `count` classes."""
        totals = np.zeros((count, self.sums.shape[1]))
        np.add.at(totals, classes, self.sums)
        return totals


def clustered_questions(statistics: ContextStatistics, topology: Topology) -> list[np.ndarray]:
    """Classes of units that start alike or end alike: every cluster of a Ward tree, down to the single units."""
    by_slot = statistics.pooled(statistics.slots, len(topology.unit_of_slot))
    frames = np.add.reduceat(by_slot[:, 0], topology.first_slot[:-1])
    common = np.argsort(-frames, kind="stable")[: min(_MOST_CLUSTERED, np.count_nonzero(frames))]
    singles = list(np.arange(len(frames)) == common[:, None])
    questions = list(singles)
    for edge in (topology.first_slot[:-1], topology.first_slot[1:] - 2):
        sums = (by_slot[edge] + by_slot[edge + 1])[common]
        clusters = list(singles)
        for one, other in linkage(sums[:, 1:] / np.maximum(sums[:, :1], 1), "ward")[:-1, :2].astype(int):
            clusters.append(clusters[one] | clusters[other])
        questions += clusters[len(singles) :]
    return questions


def grow_tree(
    statistics: ContextStatistics,
    slots: int,
    questions: dict[str, np.ndarray],
    likelihood: Likelihood,
    leaves: int,
    least_frames: float,
) -> Tree:
    """Split the leaf that gains most likelihood, until there are `leaves` or none can be split."""
    masks = np.array(list(questions.values()))
    asks, child = [LEAF] * slots, [0] * slots
    candidates: list[tuple[float, int, int, np.ndarray]] = []

    def consider(node: int, rows: np.ndarray) -> None:
        sums = statistics.sums[rows]
        total = sums.sum(0)
        if len(rows) < 2 or total[0] < 2 * least_frames:
            return
        answers = masks[:, statistics.neighbours[rows]]
        frames = answers @ sums[:, 0]
        usable = np.flatnonzero((frames >= least_frames) & (frames <= total[0] - least_frames))
        # Many questions split these few neighbours alike; the first of each kind stands for them.
        usable = usable[np.sort(np.unique(answers[usable] @ np.sqrt(rows + 2.0), return_index=True)[1])]
        if len(usable):
            yes = answers[usable] @ sums
            gains = likelihood(yes) + likelihood(total - yes) - likelihood(total)
            if gains.max() > 0:
                heapq.heappush(candidates, (-gains.max(), node, usable[gains.round(4).argmax()], rows))

    order = np.argsort(statistics.slots, kind="stable")
    for slot, rows in enumerate(np.split(order, np.searchsorted(statistics.slots[order], np.arange(1, slots)))):
        consider(slot, rows)
    for _ in range(leaves - slots):
        if not candidates:
            break
        _, node, question, rows = heapq.heappop(candidates)
        asks[node], child[node] = question, len(asks)
        asks += [LEAF, LEAF]
        child += [0, 0]
        yes = masks[question, statistics.neighbours[rows]]
        consider(child[node], rows[yes])
        consider(child[node] + 1, rows[~yes])
    return _compact(np.array(asks), np.array(child), masks, list(questions))


def _compact(asks: np.ndarray, child: np.ndarray, masks: np.ndarray, names: list[str]) -> Tree:
    """Number the leaves, and keep only the questions that were asked."""
    leaf = asks == LEAF
    child[leaf] = np.arange(leaf.sum())
    used, asks[~leaf] = np.unique(asks[~leaf], return_inverse=True)
    return Tree(asks, child, masks[used], tuple(names[question] for question in used))
