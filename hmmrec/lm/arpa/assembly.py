"""From an ARPA file's rows, in any order and with any gaps, to a trie."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lm.merging import union
from hmmrec.lm.ngrams import NEVER, ROOT, NgramModel
from hmmrec.lm.trie import Trie, lower_score


class Section(NamedTuple):
    """A row for each n-gram of one length: its token numbers; its log probability and back-off weight."""

    tokens: np.ndarray
    logarithms: np.ndarray


def assemble(tokens: tuple[str, ...], sections: list[Section]) -> NgramModel:
    """Empties `sections` as the model fills."""
    size = len(tokens)
    while not len(sections[-1].tokens):
        sections.pop()
    for depth in range(len(sections)):
        sections[depth] = _sorted(sections[depth], size)
    prefixes = [np.ascontiguousarray(section.tokens[:, 0]) for section in sections]  # within the current level
    keys, probabilities, backoffs = [np.array([-1])], [np.zeros(1, np.float32)], [np.zeros(1, np.float32)]
    level, first_parent = np.arange(size), ROOT
    for depth in range(len(sections)):
        if depth:
            # Pruning can remove an n-gram and leave longer ones that start with it, so all lengths have a say.
            level, prefixes = union(
                _keys(prefixes.pop(0), section.tokens[:, depth], first_parent, size) for section in sections
            )
        first_parent += len(keys[-1])
        keys.append(level)
        probabilities.append(np.full(len(level), np.nan if depth else NEVER, np.float32))
        backoffs.append(np.zeros(len(level), np.float32))
        _keep_likeliest(sections.pop(0).logarithms, prefixes.pop(0), probabilities[-1], backoffs[-1])
    del level
    backoffs[-1][:] = 0
    model = NgramModel(tokens, _joined(keys), _joined(probabilities), _joined(backoffs))
    if len(lost := np.flatnonzero(np.isnan(model.log_probabilities))):
        _back_off(model.trie, lost)
    return model


def _keys(prefixes: np.ndarray, tokens: np.ndarray, first_parent: int, size: int) -> np.ndarray:
    keys = prefixes + np.int64(first_parent)
    keys *= size
    keys += tokens
    return keys


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    whole = np.concatenate(parts)
    parts.clear()
    return whole


def _sorted(section: Section, size: int) -> Section:
    """A radix sort, which spoils `section`. KenLM writes n-grams in the order of their last tokens."""
    if _is_sorted(section.tokens):
        return section
    source, target = section, Section(*map(np.empty_like, section))
    for column in reversed(range(section.tokens.shape[1])):
        counts = np.bincount(source.tokens[:, column], minlength=size)
        _distribute(source, column, np.cumsum(counts) - counts, target)
        source, target = target, source
    return source


@kernel
def _is_sorted(rows: np.ndarray) -> bool:
    for row in range(1, len(rows)):
        column = 0
        while column + 1 < rows.shape[1] and rows[row, column] == rows[row - 1, column]:
            column += 1
        if rows[row, column] < rows[row - 1, column]:
            return False
    return True


@kernel
def _distribute(source: Section, by: int, buckets: np.ndarray, target: Section) -> None:
    for row in range(len(source.tokens)):
        slot = buckets[source.tokens[row, by]]
        buckets[source.tokens[row, by]] = slot + 1
        for column in range(source.tokens.shape[1]):
            target.tokens[slot, column] = source.tokens[row, column]
        target.logarithms[slot, 0], target.logarithms[slot, 1] = source.logarithms[row, 0], source.logarithms[row, 1]


@kernel
def _keep_likeliest(rows: np.ndarray, nodes: np.ndarray, probabilities: np.ndarray, backoffs: np.ndarray) -> None:
    for row in range(len(nodes)):
        if not rows[row, 0] < probabilities[nodes[row]]:  # true too where there is NaN so far
            probabilities[nodes[row]], backoffs[nodes[row]] = rows[row, 0], rows[row, 1]


@kernel
def _back_off(trie: Trie, lost: np.ndarray) -> None:
    """A prefix that the file lacks gets what backing off would give."""
    for node in lost:
        parent = trie.keys[node] // trie.size
        trie.log_probabilities[node] = trie.log_backoffs[parent] + lower_score(trie, parent, node)
