"""The lexicon as a tree over letters in scan order.

Tokens are numbered in the tree's order, so that those under an edge are a range. A token's last letter is an edge
of its own, which leads back to a root. The end of the line is a token too, spelled by the margin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmrec.lexicon.lexicon import END, UNKNOWN, Entry
from hmmrec.text.bidi import bridged_runs, run_kind
from hmmrec.text.units import GARBAGE, MARGIN, SPACE, Inventory

# Where any token may start at once; after a whole word; after the gap that follows it; inside a word that is being
# spelled; after the end of the line.
OPEN, AFTER_WORD, AFTER_GAP, SPELLING, FINISHED = range(5)
# `weight` is added to the token's log probability. An edge of `<unk>` also `spells` a character model's token.
EDGE = np.dtype(
    [(name, "i4") for name in ("letter", "first_token", "end_token", "target", "is_last", "spells")]
    + [("weight", "f4")]
)


class PrefixTree(NamedTuple):
    """Node n has `edges[first[n]:end[n]]`, in the order of their tokens."""

    first: np.ndarray
    end: np.ndarray
    edges: np.ndarray
    run_kinds: np.ndarray  # for each token: see text.bidi
    bridges: np.ndarray


@dataclass(frozen=True)
class CompiledLexicon:
    tree: PrefixTree
    tokens: list[str]
    unspellable: list[Entry]


class _Word(NamedTuple):
    group: int  # words and prefixes, then the end, then suffixes
    letters: tuple[int, ...]
    number: int


def new_edges(letters: Sequence[int], tokens: ArrayLike, targets: ArrayLike) -> np.ndarray:
    """Edges that each end one token."""
    edges = np.zeros(len(letters), EDGE)
    edges["letter"], edges["first_token"], edges["target"], edges["is_last"] = letters, tokens, targets, True
    edges["end_token"] = edges["first_token"] + 1
    return edges


def compile_lexicon(entries: Sequence[Entry], inventory: Inventory, with_unknown: bool) -> CompiledLexicon:
    """`<unk>`, if wanted, is token 0."""
    letters, direction = inventory.letters, inventory.direction
    entries = [*entries, Entry(UNKNOWN, ""), Entry(END, "")]
    words = [_Word(0, (GARBAGE,), len(entries) - 2)] * with_unknown + [_Word(1, (MARGIN,), len(entries) - 1)]
    unspellable = []
    for number, entry in enumerate(entries[:-2]):
        try:
            spelled = tuple(map(letters.__getitem__, inventory.scanned_token(entry.spelling)))
            words.append(_Word(2 * entry.joins_before, spelled, number))
        except KeyError:
            unspellable.append(entry)
    words.sort()
    kept = [entries[word.number] for word in words]
    roots = np.array([FINISHED if entry.token == END else OPEN if entry.joins_after else AFTER_WORD for entry in kept])
    run_kinds, bridges = np.zeros((2, len(kept)), np.int8)
    forward = {letter for letter in letters if not run_kind(letter[0], direction) and not bridged_runs(letter[0])}
    for number, entry in enumerate([] if inventory.signs else kept):
        if entry.spelling and forward.isdisjoint(entry.spelling):  # others neither are in a run nor bridge one
            run_kinds[number], bridges[number] = run_kind(entry.spelling, direction), bridged_runs(entry.spelling)
    return CompiledLexicon(
        PrefixTree(*_nodes_and_edges(words, roots), run_kinds, bridges), [e.token for e in kept], unspellable
    )


def _nodes_and_edges(words: list[_Word], roots: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lengths, groups = np.array([len(word.letters) for word in words]), np.array([word.group for word in words])
    flat, starts = np.array([letter for word in words for letter in word.letters]), np.cumsum(lengths) - lengths
    levels, sources, nodes = [], [], FINISHED + 1
    tokens, node = np.arange(len(words)), np.full(len(words), OPEN)
    for depth in range(lengths.max()):
        letter, last = flat[starts[tokens] + depth], lengths[tokens] == depth + 1
        same = (np.diff(node) == 0) & (np.diff(letter) == 0) & (np.diff(groups[tokens]) == 0) & ~last[:-1] & ~last[1:]
        opens = np.append(True, ~same)
        edges = np.zeros(opens.sum(), EDGE)
        edges["letter"], edges["is_last"], edges["first_token"] = letter[opens], last[opens], tokens[opens]
        edges["end_token"] = tokens[np.append(~same, True)] + 1
        edges["target"] = np.where(last[opens], roots[tokens[opens]], nodes + np.cumsum(~last[opens]) - 1)
        nodes += int((~last[opens]).sum())
        levels.append(edges)
        sources.append(node[opens])
        tokens, node = tokens[~last], edges["target"][np.cumsum(opens) - 1][~last]

    source, starters = np.concatenate(sources), int((groups == 0).sum())
    first, end = np.searchsorted(source, np.arange(nodes)), np.searchsorted(source, np.arange(nodes), "right")
    first[AFTER_GAP], end[AFTER_GAP] = 0, np.searchsorted(levels[0]["first_token"], starters)
    gap = np.array([(SPACE, 0, starters, AFTER_GAP, False, 0, 0)][:starters], EDGE)
    edges = np.concatenate([*levels, gap, levels[0][end[AFTER_GAP] :]])
    first[AFTER_WORD], end[AFTER_WORD] = len(source), len(edges)
    return first, end, edges
