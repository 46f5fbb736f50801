"""Entropy pruning (Stolcke, 1998): leaving out the n-grams whose loss changes the model least."""

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.errors import HmmrecError
from hmmrec.lm.ngrams import NgramModel, of_nodes
from hmmrec.lm.refitting import refit
from hmmrec.lm.trie import Trie, backed_off_mass, lower_score
from hmmrec.lm.usage import Usage, gathered, usage_of


def prune(model: NgramModel, *, threshold: float | None = None, size: int | None = None) -> NgramModel:
    """Drops each n-gram whose loss alone raises perplexity by a share under `threshold`, and keeps at most `size`.

    Unigrams always stay, and so do the prefixes and suffixes of what stays. The probabilities are then refitted.
    """
    if size is not None and size < len(model.tokens):
        raise HmmrecError(f"the size must be {len(model.tokens)} or more, because every token stays")
    if threshold is not None and not threshold >= 0:
        raise HmmrecError(f"the threshold must be 0 or more, not {threshold}")
    surplus = 0 if size is None else len(model.keys) - 1 - size
    if threshold is None and surplus <= 0:
        return model
    with np.errstate(all="ignore"):
        usage = usage_of(model)
    if not 0 < usage.as_prediction.sum() < 1e6:
        raise HmmrecError("the model cannot be pruned: its probabilities are far from summing to one")
    losses = losses_of(model, gathered(model, usage.as_history, np.zeros(len(model.keys), bool)))
    kept = losses >= (-np.inf if threshold is None else np.log1p(threshold))
    if surplus > 0:
        kept &= losses > np.partition(losses, surplus - 1)[surplus - 1]
    if kept.all():
        return model
    pruned = of_nodes(model.tokens, np.flatnonzero(kept), model.keys[kept], model.log_probabilities[kept])
    refit(pruned, Usage(*(gathered(model, shares, kept)[kept] for shares in usage)))
    return pruned


def losses_of(model: NgramModel, history_probabilities: np.ndarray) -> np.ndarray:
    """The relative entropy that dropping each n-gram costs, or the most for any longer one that needs it."""
    losses = np.zeros(len(model.keys), np.float32)
    losses[: model.first_of_order[2]] = np.inf
    _find_losses(model.trie, history_probabilities, losses)
    return losses


@kernel
def _find_losses(trie: Trie, histories: np.ndarray, losses: np.ndarray) -> None:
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
