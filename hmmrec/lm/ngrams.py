"""A back-off n-gram model as one sorted array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hmmrec.lexicon.lexicon import END, START, UNKNOWN

ROOT = 0
MISSING = -1


@dataclass(frozen=True)
class NgramModel:
    """A trie whose nodes are n-grams. Node 0 is the empty one, and node n extends its parent by one token.

    `keys[n]` is `parent * len(tokens) + token`, and is sorted: shorter n-grams come first, and a node's children
    are neighbours. Logarithms are natural.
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

    def children(self, nodes: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """Each node extended by its token, or MISSING."""
        return find_keys(self.keys, nodes * len(self.tokens) + tokens)

    @cached_property
    def suffixes(self) -> np.ndarray:
        """For each node, the longest shorter n-gram that it ends with."""
        suffixes, parents = np.zeros(len(self.keys), np.int64), self.parents
        for start, end in zip(self.first_of_order[2:], self.first_of_order[3:]):
            suffixes[start:end] = self._longest(
                suffixes, suffixes[parents[start:end]], self.keys[start:end] % len(self.tokens)
            )[0]
        return suffixes

    def extend(self, nodes: np.ndarray, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """After each history and token: the longest known n-gram, and the token's log probability."""
        found, backoffs = self._longest(self.suffixes, nodes, tokens)
        return found, backoffs + self.log_probabilities[found]

    def token_scores(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        """The log probability of every token and sentence end, in one row. Tokens that it lacks count as `<unk>`."""
        unknown = self.numbers[UNKNOWN]
        lengths = np.array([len(sentence) + 1 for sentence in sentences], int)
        flat = np.array([self.numbers.get(token, unknown) for sentence in sentences for token in (*sentence, END)], int)
        starts, scores = np.cumsum(lengths) - lengths, np.zeros(len(flat))
        nodes, going = np.full(len(sentences), self.numbers[START] + 1), np.arange(len(sentences))
        for position in range(lengths.max(initial=0)):
            going = going[lengths[going] > position]
            places = starts[going] + position
            nodes[going], scores[places] = self.extend(nodes[going], flat[places])
        return scores

    def _longest(self, suffixes: np.ndarray, nodes: np.ndarray, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nodes, found, backoffs = nodes.copy(), self.children(nodes, tokens), np.zeros(len(nodes))
        pending = np.flatnonzero(found == MISSING)
        while len(pending):  # ends, because every token is a unigram
            backoffs[pending] += self.log_backoffs[nodes[pending]]
            nodes[pending] = suffixes[nodes[pending]]
            found[pending] = self.children(nodes[pending], tokens[pending])
            pending = pending[found[pending] == MISSING]
        return found, backoffs


def find_keys(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, MISSING)
