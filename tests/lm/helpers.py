import random

import numpy as np
import pytest

from hmmrec.lm.arpa import write_arpa


def sentences(seed, count=300, words=40):
    generator = random.Random(seed)
    vocabulary, weights = [f"w{n}" for n in range(words)], [1 / (n + 1) ** 1.5 for n in range(words)]
    return [generator.choices(vocabulary, weights, k=generator.randint(1, 9)) for _ in range(count)]


def saved(model, tmp_path):
    with (tmp_path / "lm.arpa").open("w", encoding="utf-8") as file:
        write_arpa(model, file)
    return tmp_path / "lm.arpa"


def distribution(model, node):
    return np.exp(model.extend(np.full(len(model.tokens), node), np.arange(len(model.tokens)))[1])


def assert_sums_to_one(model):
    for node in range(0, len(model.keys), 1 + len(model.keys) // 150):
        assert distribution(model, node).sum() == pytest.approx(1, abs=1e-4)


def ngrams_of(model):
    """Each node's tokens."""
    ngrams = [()]
    for key in model.keys[1:].tolist():
        ngrams.append((*ngrams[key // len(model.tokens)], model.tokens[key % len(model.tokens)]))
    return ngrams


def table_of(model):
    return dict(zip(ngrams_of(model), zip(model.log_probabilities.tolist(), model.log_backoffs.tolist())))


def assert_same(model, other, tolerance=1e-5):
    ours, theirs = table_of(model), table_of(other)
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[gram] for gram in ours], [theirs[gram] for gram in ours], atol=tolerance)
