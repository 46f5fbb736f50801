"""Linear interpolation of n-gram models into one back-off model."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from hmmrec.lm.kneser_ney import NEVER
from hmmrec.lm.ngrams import ROOT, NgramModel


def interpolate(models: Sequence[NgramModel], weights: Sequence[float]) -> NgramModel:
    """Exact for every n-gram that one of the models lists; the rest get back-off weights that keep the sums at one."""
    tokens = tuple(dict.fromkeys(token for model in models for token in model.tokens))
    keys, bounds = _union(models, tokens)
    parents, last = np.divmod(keys, len(tokens))
    probabilities = np.zeros(len(keys))
    for model, weight in zip(models, weights):
        own, reached = np.array([model.numbers.get(token, -1) for token in tokens])[last], np.full(len(keys), ROOT)
        for start, end in pairwise(bounds[1:]):
            known = start + np.flatnonzero(own[start:end] >= 0)
            reached[known], scores = model.extend(reached[parents[known]], own[known])
            probabilities[known] += weight * np.exp(scores)
    logs = np.log(np.maximum(probabilities, np.exp(NEVER))).astype(np.float32)
    logs[ROOT] = 0
    mixed = NgramModel(tokens, keys, logs, np.zeros(len(keys), np.float32))
    for first_parent, start, end in zip(bounds[1:], bounds[2:], bounds[3:]):
        nodes, count = slice(start, end), start - first_parent
        lower = np.exp(mixed.extend(mixed.suffixes[parents[nodes]], last[nodes])[1])
        left, left_lower = (
            1 - np.bincount(parents[nodes] - first_parent, mass, count) for mass in (probabilities[nodes], lower)
        )
        mixed.log_backoffs[first_parent:start] = np.log(np.maximum(left, 1e-7) / np.maximum(left_lower, 1e-7))
    return mixed


def _union(models: Sequence[NgramModel], tokens: tuple[str, ...]) -> tuple[np.ndarray, list[int]]:
    """The keys of all the models' n-grams, and where each length starts."""
    numbers = {token: number for number, token in enumerate(tokens)}
    renumbered = [np.array([numbers[token] for token in model.tokens]) for model in models]
    places = [np.full(len(model.keys), ROOT) for model in models]
    keys, bounds = [np.array([-1])], [0, 1]
    for order in range(1, max(model.order for model in models) + 1):
        wanted = {}
        for index, model in enumerate(models):
            if order <= model.order:
                parents, last = np.divmod(
                    model.keys[slice(*model.first_of_order[order : order + 2])], len(model.tokens)
                )
                wanted[index] = places[index][parents] * len(tokens) + renumbered[index][last]
        keys.append(np.unique(np.concatenate(list(wanted.values()))))
        for index, some in wanted.items():
            places[index][slice(*models[index].first_of_order[order : order + 2])] = bounds[-1] + np.searchsorted(
                keys[-1], some
            )
        bounds.append(bounds[-1] + len(keys[-1]))
    return np.concatenate(keys), bounds
