import itertools
import math

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.special import logsumexp

from hmmrec.lattice.lattice import Lattice
from hmmrec.lattice.nbest import best_sequences
from hmmrec.lattice.oracle import oracle_errors
from hmmrec.lattice.paths import best_path, expectation, within_beam
from hmmrec.lattice.posteriors import posteriors_of
from hmmrec.lattice.rescoring import Rescorer
from hmmrec.lattice.words import words_of
from hmmrec.lexicon.tokeniser import CHARACTERS
from hmmrec.lm.kneser_ney import estimate
from hmmrec.text.units import MARGIN, SPACE

LETTERS = {MARGIN: "", SPACE: " ", 3: "a", 4: "b"}
SEEDS = pytest.mark.parametrize("seed", range(8))


def random_lattice(seed, nodes=8):
    """With a margin at each end."""
    random = np.random.default_rng(seed)
    pairs = [(a, b) for b in range(1, nodes) for a in (b - 1, *random.integers(max(b - 3, 0), b, 2 if b % 2 else 1))]
    source, target = np.array(pairs, np.int32).T.copy()
    label = np.where((source == 0) | (target == nodes - 1), MARGIN, random.choice([SPACE, 3, 3, 4], len(pairs)))
    frames, ones = 3 * np.arange(nodes, dtype=np.int32), np.ones(len(pairs), np.int32)
    return Lattice(frames, source, target, label.astype(np.int32), ones, *random.normal(size=(2, len(pairs))))


def all_paths(lattice, node=0):
    if node == len(lattice.frames) - 1:
        yield []
    for arc in np.flatnonzero(lattice.source == node):
        yield from ([arc, *rest] for rest in all_paths(lattice, lattice.target[arc]))


def text_of(lattice, path):
    return "".join(LETTERS[label] for label in lattice.label[path])


def best_by_words(texts, scores):
    best = {}
    for text, score in zip(texts, scores):
        best[" ".join(text.split())] = max(best.get(" ".join(text.split()), -math.inf), score)
    return best


@SEEDS
def test_sums_and_maxima_equal_enumeration(seed):
    lattice = random_lattice(seed)
    scores, costs, paths = (
        lattice.scores(0.7, 0.2),
        np.random.default_rng(seed).random(len(lattice.lm)),
        list(all_paths(lattice)),
    )
    taken = np.array([np.isin(np.arange(len(scores)), path) for path in paths])
    totals = taken @ scores
    shares, found = np.exp(totals - logsumexp(totals)), expectation(lattice, scores, costs)
    assert best_path(lattice, scores).tolist() == paths[totals.argmax()]
    assert (found.log_total, found.cost) == pytest.approx((logsumexp(totals), shares @ taken @ costs))
    assert found.posteriors == pytest.approx(shares @ taken)
    assert found.gradient == pytest.approx(shares * (taken @ costs - found.cost) @ taken, abs=1e-12)
    kept = within_beam(lattice, scores, 1.5)
    assert kept.tolist() == np.flatnonzero(taken[totals >= totals.max() - 1.5].any(0)).tolist()
    assert expectation(lattice.only(kept), scores[kept]).posteriors.min() > 0


@SEEDS
def test_oracle_and_nbest_equal_enumeration(seed):
    lattice = random_lattice(seed)
    scores, paths = lattice.scores(1, 0), list(all_paths(lattice))
    texts, said = [text_of(lattice, path) for path in paths], [LETTERS.get(label, "") for label in range(5)]
    for truth in ("", "ab", "bb ab a", "cacbbbbaab"):
        assert oracle_errors(lattice, said, truth) == min(Levenshtein.distance(truth, text) for text in texts)
    best = dict(sorted(zip(texts, (scores[path].sum() for path in paths)), key=lambda pair: pair[1]))
    found = [(text_of(lattice, arcs), score) for score, arcs in best_sequences(lattice, scores, MARGIN)]
    assert dict(found) == pytest.approx(best) and len(found) == len(best)
    assert [score for _, score in found] == pytest.approx(sorted(best.values(), reverse=True))


def word_texts(words):
    paths = list(all_paths(words.arcs))
    return paths, [text_of(words.units, words.unit_arcs(np.array(path))) for path in paths]


@SEEDS
def test_the_word_lattice_has_the_same_texts_and_scores(seed):
    units = random_lattice(seed, 7)
    words, paths = words_of(units, 0.7, 0.2, 1e9), list(all_paths(units))
    wanted = best_by_words(
        (text_of(units, path) for path in paths), (units.scores(0.7, 0.2)[path].sum() for path in paths)
    )
    paths, texts = word_texts(words)
    assert best_by_words(texts, (words.arcs.scores(0.7, 0.2)[path].sum() for path in paths)) == pytest.approx(wanted)
    spellings = {(label, tuple(words.spelling(arc))) for arc, label in enumerate(words.arcs.label)}
    assert len(spellings) == len(set(words.arcs.label)) == len({spelling for _, spelling in spellings})


@SEEDS
def test_a_words_posterior_is_that_of_the_paths_that_have_it_at_its_middle(seed):
    words = words_of(random_lattice(seed, 7), 1, 0, 1e9)
    scores, paths, (starts, ends) = words.arcs.scores(1, 0), list(all_paths(words.arcs)), words.spans
    totals = np.array([scores[path].sum() for path in paths])
    found = posteriors_of(words, scores, np.arange(5))
    for arc in np.flatnonzero(words.arcs.label):
        middle = (starts[arc] + ends[arc]) // 2
        same = (words.arcs.label == words.arcs.label[arc]) & (starts <= middle) & (middle < ends)
        assert found.words[arc] == pytest.approx(
            np.exp(totals - logsumexp(totals)) @ [same[path].any() for path in paths]
        )


@pytest.mark.parametrize(("unit", "seed"), list(itertools.product(["word", "char"], range(3))))
def test_rescoring_equals_scoring_every_text(unit, seed):
    random, words = np.random.default_rng(seed), words_of(random_lattice(seed, 7), 2, 0.1, 1e9)
    vocabulary = ["".join(word) for size in range(1, 6) for word in itertools.product("ab", repeat=size)]
    tokens = str.split if unit == "word" else CHARACTERS.sentence
    lm = estimate(
        map(tokens, [*vocabulary, *(" ".join(random.choice(vocabulary[:6], 4)) for _ in range(30))]), 2 + seed % 2
    )
    spelled = {label: "".join(map(LETTERS.get, words.spelling(arc))) for arc, label in enumerate(words.arcs.label)}
    rescored = Rescorer(lm, 0.75)(words, spelled, 2, 0.1)
    paths, texts = word_texts(words)
    old = words.arcs.scores(2, 0.1) - 2 * 0.75 * words.arcs.lm
    wanted = (old[path].sum() + 2 * 0.75 * lm.token_scores([tokens(text)]).sum() for path, text in zip(paths, texts))
    new_paths, new_texts = word_texts(rescored)
    found = best_by_words(new_texts, (rescored.arcs.scores(2, 0.1)[path].sum() for path in new_paths))
    assert found == pytest.approx(best_by_words(texts, wanted), abs=1e-4)
