"""Entropy pruning (Stolcke, 1998): leaving out the n-grams whose loss changes the model least."""

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import END, START
from hmmrec.lm.ngrams import NgramModel, with_backoffs
from hmmrec.lm.trie import Trie, backed_off_mass, lower_score


def prune(model: NgramModel, *, threshold: float | None = None, size: int | None = None) -> NgramModel:
    """Drops each n-gram whose loss alone raises perplexity by a share under `threshold`, and keeps at most `size`.

    Unigrams always stay, and so do the prefixes and suffixes of what stays.
    """
    if size is not None and size < len(model.tokens):
        raise HmmrecError(f"the size must be {len(model.tokens)} or more, because every token stays")
    if threshold is not None and not threshold >= 0:
        raise HmmrecError(f"the threshold must be 0 or more, not {threshold}")
    surplus = 0 if size is None else len(model.keys) - 1 - size
    if threshold is None and surplus <= 0:
        return model
    losses = np.full(len(model.keys), np.inf, np.float32)
    _find_losses(model.trie, _history_probabilities(model), losses)
    kept = losses >= (-np.inf if threshold is None else np.log1p(threshold))
    if surplus > 0:
        kept &= losses > np.partition(losses, surplus - 1)[surplus - 1]
    parents, tokens = np.divmod(model.keys[kept], len(model.tokens))
    keys = (np.cumsum(kept, dtype=np.int32)[parents] - np.int64(1)) * len(model.tokens) + tokens
    keys[0] = -1
    return with_backoffs(model.tokens, keys, model.log_probabilities[kept])


def _history_probabilities(model: NgramModel) -> np.ndarray:
    logs = model.log_probabilities.copy()
    logs[1 + model.numbers[START]] = logs[1 + model.numbers[END]]
    for order in range(2, model.order):
        nodes = model.nodes_of_order(order)
        logs[nodes] += logs[model.keys[nodes] // len(model.tokens)]
    return np.exp(logs)


@kernel
def _find_losses(trie: Trie, histories: np.ndarray, losses: np.ndarray) -> None:
    """The relative entropy that dropping each n-gram costs, or the most for any longer one that needs it."""
    losses[1 + trie.size :] = 0
    for parent in range(len(trie.keys) - 1, 0, -1):
        if trie.first_child[parent] == trie.first_child[parent + 1]:
            continue
        left, left_lower = backed_off_mass(trie, parent)
        for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
            score, lower = np.float64(trie.log_probabilities[node]), lower_score(trie, parent, node)
            probability = np.exp(score)
            backoff = np.log((left + probability) / (left_lower + np.exp(lower)))
            change = probability * (score - lower - backoff) + left * (trie.log_backoffs[parent] - backoff)
            losses[node] = loss = max(losses[node], histories[parent] * change)
            losses[parent] = max(losses[parent], loss)
            losses[trie.suffixes[node]] = max(losses[trie.suffixes[node]], loss)
