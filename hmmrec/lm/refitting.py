"""Fitting the probabilities of a pruned model to the text that the whole model would generate.

Its lower orders were estimated to stand behind longer n-grams. With those gone, they have to predict common text too.
"""

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel
from hmmrec.lm.trie import Trie, backed_off_mass, fill_backoffs, lower_score
from hmmrec.lm.usage import Usage

_STEPS = 4
_PRIOR = 1e-13  # a history that is hardly ever reached keeps its probabilities


def refit(model: NgramModel, usage: Usage) -> None:
    """In place, by EM. After a back-off, draws of the tokens that the longer history lists are the missing data."""
    backed_off = usage.as_history.astype(np.float64)
    _count_backoffs(model.trie, usage.as_prediction, backed_off)
    for _ in range(_STEPS):
        _update(model.trie, backed_off, usage.as_prediction.clip(0).astype(np.float64))
        fill_backoffs(model.trie)


@kernel
def _count_backoffs(trie: Trie, predictions: np.ndarray, histories: np.ndarray) -> None:
    """From how often each history is the longest, to how often it is backed off from."""
    for parent in range(len(histories) - 1, 0, -1):
        for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
            histories[parent] -= predictions[node]
        histories[parent] = max(histories[parent], 0.0)
        histories[trie.suffixes[parent]] += histories[parent]
    histories[ROOT] = 0


@kernel
def _update(trie: Trie, backed_off: np.ndarray, counts: np.ndarray) -> None:
    for parent in range(len(counts) - 1, -1, -1):
        children = range(trie.first_child[parent], trie.first_child[parent + 1])
        if parent != ROOT and len(children):
            draws = backed_off[parent] / backed_off_mass(trie, parent)[1]
            for node in children:
                counts[trie.suffixes[node]] += draws * np.exp(lower_score(trie, parent, node))
        total = backed_off[parent] + _PRIOR
        for node in children:
            total += counts[node]
        for node in children:
            if trie.log_probabilities[node] > NEVER / 2:
                prior = _PRIOR * np.exp(np.float64(trie.log_probabilities[node]))
                trie.log_probabilities[node] = np.log((counts[node] + prior) / total)
