"""Small random models, and plain reference computations to compare kernels with."""

import itertools

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from hmmrec.compiled.buffers import offsets
from hmmrec.emissions.bernoulli import BernoulliMixtures
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.update import GaussianRule
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree_growing import ContextStatistics, grow_tree
from hmmrec.hmm.visual_model import VisualModel, estimate_transitions


def _priors(sizes, random):
    return np.concatenate([random.dirichlet(np.ones(size)) for size in sizes]).astype(np.float32)


def random_gaussians(sizes, dimensions, random):
    shape = (sum(sizes), dimensions)
    means, variances = random.normal(size=shape).astype(np.float32), random.uniform(0.3, 2, shape).astype(np.float32)
    return GaussianMixtures(offsets(sizes).astype(np.int32), _priors(sizes, random), means, variances)


def random_bernoullis(sizes, dimensions, random):
    prototypes = random.uniform(0.02, 0.98, (sum(sizes), dimensions)).astype(np.float32)
    return BernoulliMixtures(offsets(sizes).astype(np.int32), _priors(sizes, random), prototypes)


def component_scores(model, frames):
    """Components x frames, from SciPy's densities or the Bernoulli's definition."""
    means = model.means.astype(float)[:, None]
    if model.kind == "gaussian":
        each = norm.logpdf(frames, means, np.sqrt(model.variances.astype(float))[:, None])
    else:
        each = np.log(np.where(frames, means, 1 - means))
    return each.sum(-1) + np.log(model.priors)[:, None]


def state_scores(model, frames):
    return np.array([logsumexp(part, axis=0) for part in np.split(component_scores(model, frames), model.first[1:-1])])


def random_visual_model(units, random, longest=4, dimensions=2):
    """With a tree that asks about neighbours at random, so that contexts matter."""
    topology = Topology(random.integers(2, longest + 1, units))
    slots = len(topology.unit_of_slot)
    pairs = np.array(list(itertools.product(range(slots), range(units))))
    means = random.normal(size=len(pairs))
    sums = 10 * np.column_stack([np.ones(len(pairs)), means, 1 + means**2])
    questions = {f"question {n}": random.random(units) < 0.5 for n in range(12)}
    tree = grow_tree(
        ContextStatistics(*pairs.T, sums), slots, questions, GaussianRule(0.1).log_likelihood, 3 * slots, 1
    )
    transitions = estimate_transitions(random.uniform(0, 20, (tree.states, 3)), topology, tree)
    return VisualModel(
        topology, tree, transitions, random_gaussians(random.integers(1, 3, tree.states), dimensions, random)
    )


def chain_states(model, units):
    """The tied states of a line, found one slot at a time."""
    states = []
    for place, unit in enumerate(units):
        length = model.topology.lengths[unit]
        for position in range(length):
            neighbour = place + 1 if position >= length // 2 else place - 1
            if 0 <= neighbour < len(units):
                node = model.topology.lengths[:unit].sum() + position
                while (question := model.tree.asks[node]) >= 0:
                    node = model.tree.child[node] + (0 if model.tree.questions[question, units[neighbour]] else 1)
                states.append(model.tree.child[node])
    return np.array(states, np.int32)


def all_paths(states, log_transitions, scores):
    """Every alignment of a chain that is possible, with its log score."""
    for moves in itertools.product(range(3), repeat=scores.shape[1]):
        links = np.cumsum((0, *moves))
        if links[-1] == len(states) and moves[-1]:
            visited = states[links[:-1]]
            score = scores[visited, np.arange(len(visited))].sum() + log_transitions[visited, moves].sum(dtype=float)
            if score > -np.inf:
                yield links[:-1], moves, score


def best_score(states, log_transitions, scores):
    """Textbook Viterbi, with no pruning."""
    alpha = np.append(0.0, np.full(len(states) + 1, -np.inf))
    for column in scores.T:
        leaving = (alpha[: len(states)] + column[states])[:, None] + log_transitions[states]
        alpha = np.max([np.pad(leaving[:, m], (m, 2 - m), constant_values=-np.inf) for m in range(3)], axis=0)
    return alpha[len(states)]
