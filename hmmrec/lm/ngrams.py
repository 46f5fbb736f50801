"""A back-off n-gram model as one sorted array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmrec.lexicon.lexicon import END, START, UNKNOWN
from hmmrec.lm.trie import ROOT, Trie, extend_each, fill_backoffs, find_first_children, find_suffixes, score_row

__all__ = ["NEVER", "ROOT", "NgramModel", "of_nodes", "with_backoffs"]
NEVER = -99 * np.log(10)  # ARPA's stand-in for the logarithm of zero


@dataclass(frozen=True)
class NgramModel:
    """A trie whose nodes are n-grams. Node 0 is the empty one, and node n extends its parent by one token.

    `keys[n]` is `parent * len(tokens) + token`, and is sorted: shorter n-grams come first, and a node's children
    are neighbours. Every token is a unigram. Logarithms are natural.
    """

    tokens: tuple[str, ...]
    keys: np.ndarray
    log_probabilities: np.ndarray
    log_backoffs: np.ndarray

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @property
    def parents(self) -> np.ndarray:
        return self.keys // len(self.tokens)

    @cached_property
    def first_of_order(self) -> list[int]:
        """The first node of each length from 0, and the number of nodes."""
        bounds = [0, 1]
        while bounds[-1] < len(self.keys):
            bounds.append(int(np.searchsorted(self.keys, bounds[-1] * len(self.tokens))))
        return bounds

    @property
    def order(self) -> int:
        return len(self.first_of_order) - 2

    def unigrams(self) -> dict[str, float]:
        """Each token's probability with no history."""
        return dict(zip(self.tokens, np.exp(self.log_probabilities[self.nodes_of_order(1)]).tolist()))

    def nodes_of_order(self, order: int) -> slice:
        return slice(*self.first_of_order[order : order + 2]) if order <= self.order else slice(0)

    @cached_property
    def first_child(self) -> np.ndarray:
        """Where each node's children start, and where the last one's end; 32-bit."""
        first_child = np.empty(len(self.keys) + 1, np.int32)
        find_first_children(self.keys, len(self.tokens), first_child)
        return first_child

    @cached_property
    def suffixes(self) -> np.ndarray:
        """For each node, the longest shorter n-gram that it ends with; 32-bit."""
        suffixes = np.zeros(len(self.keys), np.int32)
        find_suffixes(self.trie_with(suffixes))
        return suffixes

    def knowing(self, suffixes: np.ndarray) -> NgramModel:
        """The model itself, spared the search for its suffixes by a maker that has them already."""
        vars(self)["suffixes"] = suffixes
        return self

    @property
    def trie(self) -> Trie:
        return self.trie_with(self.suffixes)

    def extend(self, nodes: np.ndarray, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """After each history and token: the longest known n-gram, and the token's log probability."""
        found, scores = np.empty(len(nodes), np.int64), np.empty(len(nodes))
        extend_each(self.trie, *(np.ascontiguousarray(row, np.int64) for row in (nodes, tokens)), found, scores)
        return found, scores

    def token_scores(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        """The log probability of every token and sentence end, in one row. Tokens that it lacks count as `<unk>`."""
        numbers, unknown = self.numbers, self.numbers[UNKNOWN]
        row = np.array([numbers.get(token, unknown) for sentence in sentences for token in (*sentence, END)], np.int64)
        scores = np.empty(len(row))
        score_row(self.trie, row, numbers[START], numbers[END], scores)
        return scores

    def trie_with(self, suffixes: np.ndarray) -> Trie:
        """For kernels that fill the suffixes in, or need none."""
        return Trie(len(self.tokens), self.keys, self.first_child, suffixes, self.log_probabilities, self.log_backoffs)


def with_backoffs(tokens: tuple[str, ...], keys: np.ndarray, log_probabilities: np.ndarray) -> NgramModel:
    """The model of these n-grams whose back-off weights keep every sum at one."""
    model = NgramModel(tokens, keys, log_probabilities, np.zeros(len(keys), np.float32))
    fill_backoffs(model.trie)
    return model


def of_nodes(tokens: tuple[str, ...], nodes: np.ndarray, keys: np.ndarray, log_probabilities: np.ndarray) -> NgramModel:
    """The same for some nodes of a model, with the keys that they had there."""
    parents, last = np.divmod(keys, len(tokens))
    keys = np.searchsorted(nodes, parents) * len(tokens) + last
    keys[ROOT] = -1
    return with_backoffs(tokens, keys, log_probabilities)
