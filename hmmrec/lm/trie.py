"""Kernels that walk the trie of a back-off model."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline, int64, kernel

ROOT = 0


class Trie(NamedTuple):
    """The arrays of an `NgramModel` of `size` tokens. Node n has the children `first_child[n : n + 2]`."""

    size: int
    keys: np.ndarray
    first_child: np.ndarray
    suffixes: np.ndarray
    log_probabilities: np.ndarray
    log_backoffs: np.ndarray


@inline
def follow(trie: Trie, history: int, token: int) -> tuple[int, float]:
    """The longest known n-gram after a history and a token, and the back-off weights on the way there."""
    node, backoff = int64(history), 0.0
    while node != ROOT:
        low, key = int64(trie.first_child[node]), node * trie.size + token
        count = trie.first_child[node + 1] - low
        while count > 1:
            half = count >> 1
            low += half * (trie.keys[low + half] <= key)
            count -= half
        if count and trie.keys[low] == key:
            return low, backoff
        backoff += trie.log_backoffs[node]
        node = int64(trie.suffixes[node])
    return int64(1 + token), backoff


@inline
def lower_score(trie: Trie, parent: int, node: int) -> float:
    """The log probability of a node's last token after the suffix of its parent: what backing off would find."""
    history, found, backoff = trie.suffixes[parent], trie.suffixes[node], 0.0
    while not trie.first_child[history] <= found < trie.first_child[history + 1]:
        backoff += trie.log_backoffs[history]
        history = trie.suffixes[history]
    return backoff + trie.log_probabilities[found]


@inline
def backed_off_mass(trie: Trie, parent: int) -> tuple[float, float]:
    """The probability of the tokens that a history does not list: after it, and after its suffix."""
    own = lower = 1.0
    for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
        own -= np.exp(np.float64(trie.log_probabilities[node]))
        lower -= np.exp(lower_score(trie, parent, node))
    return max(own, 1e-7), max(lower, 1e-7)  # single precision cannot tell less from none


@kernel
def find_first_children(keys: np.ndarray, size: int, first_child: np.ndarray) -> None:
    child = 1
    for node in range(len(first_child)):
        while child < len(keys) and keys[child] < node * size:
            child += 1
        first_child[node] = child


@kernel
def find_suffixes(trie: Trie) -> None:
    for parent in range(1, len(trie.keys)):
        for node in range(trie.first_child[parent], trie.first_child[parent + 1]):
            trie.suffixes[node] = follow(trie, trie.suffixes[parent], trie.keys[node] - parent * trie.size)[0]


@kernel
def extend_each(trie: Trie, nodes: np.ndarray, tokens: np.ndarray, found: np.ndarray, scores: np.ndarray) -> None:
    for i in range(len(nodes)):
        found[i], backoff = follow(trie, nodes[i], tokens[i])
        scores[i] = backoff + trie.log_probabilities[found[i]]


@kernel
def score_row(trie: Trie, tokens: np.ndarray, start: int, end: int, scores: np.ndarray) -> None:
    node = 1 + start
    for i in range(len(tokens)):
        node, backoff = follow(trie, node, tokens[i])
        scores[i] = backoff + trie.log_probabilities[node]
        if tokens[i] == end:
            node = 1 + start


@kernel
def fill_backoffs(trie: Trie) -> None:
    """Makes the probabilities after each history sum to one. Shorter histories come first, as longer ones need."""
    for parent in range(1, len(trie.keys)):
        if trie.first_child[parent] < trie.first_child[parent + 1]:
            own, lower = backed_off_mass(trie, parent)
            trie.log_backoffs[parent] = np.log(own / lower)
