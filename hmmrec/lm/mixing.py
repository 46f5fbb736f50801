"""Linear interpolation of n-gram models into one back-off model.

A model gives no probability to a token that it lacks and another has, and then goes on as after `<unk>`.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import END, UNKNOWN
from hmmrec.lm.merging import union
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel, with_backoffs
from hmmrec.lm.trie import Trie, follow

_MOST_STEPS = 1000
_SETTLED = 1e-6


def fit_weights(models: Sequence[NgramModel], sentences: Iterable[Sequence[str]]) -> np.ndarray:
    """The weights under which the mixture predicts these sentences of tokens best, by EM."""
    sentences = list(sentences)
    if not sentences:
        raise HmmrecError("there is no text to fit the weights on")
    tokens = [token for sentence in sentences for token in (*sentence, END)]
    known = np.array([[token in model.numbers for token in tokens] for model in models])
    scores = np.array([model.token_scores(sentences) for model in models])
    scores[~known & known.any(axis=0)] = -np.inf
    probabilities = np.exp(scores[:, scores.max(axis=0) > NEVER / 2])
    weights = np.full(len(models), 1 / len(models))
    for _ in range(_MOST_STEPS if probabilities.size else 0):
        before, weights = weights, weights * (probabilities / (weights @ probabilities)).mean(axis=1)
        if np.abs(weights - before).max() < _SETTLED:
            break
    return weights


def interpolate(models: Sequence[NgramModel], weights: Iterable[float]) -> NgramModel:
    """Exact for every n-gram that one of the models lists; the rest get back-off weights that keep the sums at one."""
    largest_first = sorted(models, key=lambda model: -len(model.keys))  # whose keys then stay in order
    tokens = tuple(dict.fromkeys(chain.from_iterable(model.tokens for model in largest_first)))
    keys = _all_keys(largest_first, tokens)
    probabilities, reached = np.zeros(len(keys), np.float32), np.zeros(len(keys), np.int32)
    for model, weight in zip(models, weights, strict=True):
        own = np.array([model.numbers.get(token, -1) for token in tokens])
        _add_probabilities(model.trie, own, model.numbers[UNKNOWN], float(weight), keys, reached, probabilities)
    with np.errstate(divide="ignore"):
        logs = np.log(probabilities, out=probabilities).clip(NEVER, 0, out=probabilities)
    logs[ROOT] = 0
    return with_backoffs(tokens, keys, logs)


def _all_keys(models: Sequence[NgramModel], tokens: tuple[str, ...]) -> np.ndarray:
    numbers = {token: number for number, token in enumerate(tokens)}
    renumbered = [np.array([numbers[token] for token in model.tokens]) for model in models]
    places = [np.zeros(1, np.int32)] * len(models)  # of each model's n-grams in the level below
    levels, first_parent = [np.array([-1])], 0
    for order in range(1, max(model.order for model in models) + 1):
        rows, sortings = [], []
        for model, own, below in zip(models, renumbered, places):
            parents, last = np.divmod(model.keys[model.nodes_of_order(order)], len(model.tokens))
            parents -= model.nodes_of_order(order - 1).start or 0
            row = (below[parents] + np.int64(first_parent)) * len(tokens) + own[last]
            sortings.append(np.argsort(row) if (row[1:] < row[:-1]).any() else slice(None))
            rows.append(row[sortings[-1]])
        keys, places = union(rows)
        for placed, sorting in zip(places, sortings):
            placed[sorting] = placed.copy()
        first_parent += len(levels[-1])
        levels.append(keys)
    return np.concatenate(levels)


@kernel
def _add_probabilities(
    trie: Trie, own: np.ndarray, unknown: int, weight: float, keys: np.ndarray, reached: np.ndarray, sums: np.ndarray
) -> None:
    """`own` has the model's number for each token of `keys`, and `reached` gets its node for each n-gram."""
    for node in range(1, len(keys)):
        parent = keys[node] // len(own)
        token = own[keys[node] - parent * len(own)]
        reached[node], backoff = follow(trie, reached[parent], token if token >= 0 else unknown)
        if token >= 0:
            sums[node] += weight * np.exp(backoff + trie.log_probabilities[reached[node]])
