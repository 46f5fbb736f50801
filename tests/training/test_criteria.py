"""The discriminative losses on lines small enough to list every path."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from hmmrec.emissions.update import BernoulliRule, GaussianRule
from hmmrec.features.store import Shard
from hmmrec.lattice.errors import SILENT, arc_errors
from hmmrec.lattice.lattice import Lattice
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.language import Language
from hmmrec.model.record import Model
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.units import MARGIN, Inventory
from hmmrec.training.competitors import Competitors, CompetitorSearch
from hmmrec.training.criteria import Criterion
from hmmrec.training.passes import Batch
from tests.builders import best_score, random_bernoullis, random_visual_model, state_scores

INVENTORY = Inventory("ltr").extended(["abc"])
LM = estimate(map(list, ["abc", "cab", "bba", "ac"]), 2)
SEARCH = SearchOptions(lm_scale=1.5, insertion_penalty=-0.5, lattice_beam=7.0)
TEXTS, FRAMES = ["ab", "abcabcabc", "cca"], 11  # the second does not fit
GAMMA, BOOST = 0.7, 0.3


class Case:
    def __init__(self, kind, folder):
        random = np.random.default_rng(1)
        self.visual = random_visual_model(len(INVENTORY), random)
        lines = random.normal(size=(len(TEXTS), FRAMES, 2)).astype(np.float32)
        if kind == "bernoulli":
            emissions = random_bernoullis(np.diff(self.visual.emissions.first), 6, random)
            self.visual = replace(self.visual, emissions=emissions)
            lines = random.integers(0, 2, (len(TEXTS), FRAMES, 6), np.uint8)
        spellings = list(map(INVENTORY.spell, TEXTS))
        shard = Shard.create(folder, lines, {"units": np.concatenate(spellings), "lengths": list(map(len, spellings))})
        search = CompetitorSearch(Model(None, INVENTORY, None, self.visual, Language(LM, "char"), SEARCH))
        assert search.write(Batch(shard))
        self.halves, self.frames, self.competitors = search.halves, shard.frames(), Competitors.read(shard)

    def contrast(self, name, emissions):
        criterion = Criterion(name, GAMMA, BOOST, SEARCH, self.halves, negligible=0.0)
        return criterion.contrast(emissions, self.frames, self.competitors)


@pytest.fixture(scope="module", params=["gaussian", "bernoulli"])
def case(request, tmp_path_factory):
    return Case(request.param, tmp_path_factory.mktemp("shard"))


def paths(lattice, node, last):
    if node == last:
        yield []
    else:
        for arc in np.flatnonzero(lattice.source == node):
            yield from ([arc, *rest] for rest in paths(lattice, lattice.target[arc], last))


def test_the_losses_equal_sums_over_all_paths(case):
    lattice, segments, halves, errors, reference = case.competitors
    emissions = state_scores(case.visual.emissions, case.frames)

    @cache
    def visual(segment):
        half, start, end = (row[segment] for row in segments)
        states = case.halves.states[half, : case.halves.length[half]]
        return best_score(states, case.visual.log_transitions, emissions[:, start:end]) if start < end else 0

    def text(path):
        return INVENTORY.text_of(unit for unit in lattice.label[path] if unit != MARGIN).text

    def score(path):
        language = LM.token_scores([list(text(path))]).sum() - SEARCH.insertion_penalty * len(path)
        return GAMMA * (sum(map(visual, halves[path].ravel())) / SEARCH.lm_scale + language)

    mpe = bmmi = 0
    for truth, written in zip(np.split(reference, [len(TEXTS[0]) + 2]), TEXTS[::2], strict=True):
        listed = list(paths(lattice, lattice.source[truth[0]], lattice.target[truth[-1]]))
        assert len(listed) > 10 and listed.count(list(truth)) == 1 and text(truth) == written
        costs = np.array([errors[path].sum() for path in listed])
        scores = np.array(list(map(score, listed)))
        mpe, bmmi = mpe + softmax(scores) @ costs, bmmi + logsumexp(scores + BOOST * costs) - score(truth)
    assert case.contrast("mpe", case.visual.emissions).loss == pytest.approx(mpe, 1e-4)
    assert case.contrast("bmmi", case.visual.emissions).loss == pytest.approx(bmmi, 1e-4)


@pytest.mark.parametrize("name", ["mpe", "bmmi"])
def test_the_statistics_give_the_gradient_of_finite_differences(case, name):
    model, random = case.visual.emissions, np.random.default_rng(0)
    found = case.contrast(name, model)
    gradient = GAMMA / SEARCH.lm_scale * (found.denominator - found.numerator)
    for part in {"priors", "means", "variances"} & vars(model).keys():
        values = getattr(model, part)
        step = 2e-3 * random.uniform(0, 1, values.shape).astype(np.float32) * values
        up, down = (replace(model, **{part: values + sign * step}) for sign in (1, -1))
        expected = (gradient * (up.natural_weights - down.natural_weights)[:, : gradient.shape[1]]).sum()
        measured = case.contrast(name, up).loss - case.contrast(name, down).loss
        assert abs(expected) > 2e-5 and measured == pytest.approx(expected, rel=0.02, abs=3e-6), part


@pytest.mark.parametrize("name", ["mpe", "bmmi"])
def test_passes_lower_the_loss_and_smoothing_holds_them_back(case, name):
    start = case.visual.emissions
    rule = GaussianRule(0.1) if start.kind == "gaussian" else BernoulliRule(0.01)

    def losses(smoothing):
        model = start
        for _ in range(4):
            yield (found := case.contrast(name, model)).loss
            model = rule.discriminate(model, found.numerator, found.denominator, start, smoothing)

    free, held = np.array(list(losses(0.0))), np.array(list(losses(100.0)))
    assert (np.diff(free) < 0).all() and free[-1] < held[-1] < held[0]


@pytest.mark.parametrize(
    ("said", "bounds", "errors"),
    [
        (".ab.", [0, 2, 6, 10, 12], 0),
        (".ac.", [0, 2, 6, 10, 12], 1),
        (".a.", [0, 2, 10, 12], 1),
        (".b.", [0, 6, 10, 12], 1),
        (".abc.", [0, 2, 6, 10, 11, 12], 1),
        (".ab.", [0, 2, 7, 10, 12], 0.5),
        ("..", [0, 6, 12], 2),
    ],
)
def test_errors_count_edits_and_charge_for_moved_bounds(said, bounds, errors):
    symbols, truth = (np.array([SILENT if c == "." else ord(c) for c in text]) for text in (said, ".ab."))
    nodes = np.arange(len(bounds))
    path = Lattice(np.array(bounds), nodes[:-1], nodes[1:], *[symbols] * 4)
    assert arc_errors(path, symbols, truth, np.array([0, 2, 6, 10, 12])).sum() == errors
