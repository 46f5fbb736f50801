"""From a lattice of units to one of words: the strings between gaps, whatever the language model's tokens were."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import inline, int64, kernel
from hmmrec.lattice.lattice import Lattice, ranges
from hmmrec.lattice.paths import best_scores, within_beam
from hmmrec.text.units import MARGIN, SPACE

_NONE = -1
_STRINGS_A_NODE = 24
# A word so far: the best way from the node `start` that spells `key`, which came from the string `before` by `arc`.
_STRING = np.dtype([("score", "f8"), ("key", "u8"), *((name, "i4") for name in ("start", "before", "arc", "arcs"))])
NO_WORD = 0  # the label of an arc that is only a gap or a margin


@dataclass(frozen=True)
class WordLattice:
    """An arc is a word and the gap after it. Arc a takes the arcs `inner[first[a]:first[a + 1]]` of `units`."""

    arcs: Lattice
    units: Lattice
    inner: np.ndarray
    first: np.ndarray

    @cached_property
    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's first frame, and the one after its last."""
        last, units = self.inner[self.first[1:] - 1], self.units
        ends = np.where(is_letter(units.label[last]), units.target[last], units.source[last])
        return self.arcs.frames[self.arcs.source], units.frames[ends]

    def unit_arcs(self, arcs: np.ndarray) -> np.ndarray:
        return self.inner[ranges(self.first[arcs], self.first[arcs + 1])]

    def spelling(self, arc: int) -> list[int]:
        """The word's units."""
        labels = self.units.label[self.inner[self.first[arc] : self.first[arc + 1]]].tolist()
        return [label for label in labels if label not in (MARGIN, SPACE)]

    def rearranged(self, arcs: Lattice, origins: np.ndarray) -> WordLattice:
        """With other arcs, each of which is a copy of one of these."""
        return replace(self, arcs=arcs, inner=self.unit_arcs(origins), first=offsets(np.diff(self.first)[origins]))


def is_letter(labels: np.ndarray) -> np.ndarray:
    return (labels != MARGIN) & (labels != SPACE)


class _Work(NamedTuple):
    strings: np.ndarray
    first: np.ndarray  # each node's first string
    words: np.ndarray  # strings that a gap has ended
    floors: np.ndarray  # for each node, the score below which a string is out of the beam


def words_of(units: Lattice, lm_scale: float, insertion_penalty: float, beam: float) -> WordLattice:
    """Of several alignments of a word between two nodes, only the best few stay. The best path always does."""
    scores, nodes = units.scores(lm_scale, insertion_penalty), len(units.frames)
    after = best_scores(units, scores, forward=False)
    endings = np.count_nonzero(~is_letter(units.label) | (units.target == nodes - 1))
    strings, words = (np.empty(count * (_STRINGS_A_NODE + 1), _STRING) for count in (nodes, endings))
    work = _Work(strings, np.zeros(nodes + 1, np.int64), words, after[0] - after - beam - 1e-6)
    words = words[: _pass_strings(units, scores, work)]
    first = offsets(words["arcs"])
    inner = np.empty(first[-1], np.int32)
    _trace_words(strings, words, first, inner)
    label = np.unique(np.append(words["key"], np.uint64(0)), return_inverse=True)[1][:-1].astype(np.int32)
    letters, visual, lm = (np.add.reduceat(row[inner], first[:-1], dtype=row.dtype) for row in units[4:])
    arcs = Lattice(units.frames, words["start"].copy(), units.target[words["arc"]], label, letters, visual, lm)
    kept = within_beam(arcs, arcs.scores(lm_scale, insertion_penalty), beam)
    return WordLattice(arcs, units, inner, first).rearranged(arcs.only(kept), kept)


@kernel
def _pass_strings(units: Lattice, scores: np.ndarray, work: _Work) -> int:
    """Fill `work.words`, and return their number."""
    strings, words, arc, end = work.strings, int64(0), int64(0), int64(0)
    for node in range(len(units.frames)):
        work.first[node], opening = end, np.float64(-np.inf if node else 0.0)
        while arc < len(scores) and units.target[arc] == node:
            is_gap = units.label[arc] == MARGIN or units.label[arc] == SPACE
            for before in range(work.first[units.source[arc]], work.first[units.source[arc] + 1]):
                score, key = strings[before].score + scores[arc], strings[before].key
                if score < work.floors[node]:
                    continue
                if not is_gap:
                    key = (key + np.uint64(units.label[arc])) * np.uint64(0x9E3779B97F4A7C15)
                    key ^= key >> np.uint64(29)
                if is_gap or node == len(units.frames) - 1:
                    _extend(work.words, words, strings, before, arc, score, key)
                    words, opening = words + 1, max(opening, score)
                    continue
                place = _place(strings, work.first[node], end, strings[before].start, key, score)
                if place != _NONE:
                    _extend(strings, place, strings, before, arc, score, key)
                    end = max(end, place + 1)
            arc += 1
        if opening > -np.inf:
            new, end = strings[end], end + 1
            new.score, new.key, new.start, new.before, new.arcs = opening, 0, node, _NONE, 0
        work.first[node + 1] = end
    return words


@inline
def _place(strings: np.ndarray, start: int, end: int, node: int, key: int, score: float) -> int:
    """Where a new string goes among a node's: over a worse copy of itself, at the end, or over the worst."""
    worst = start
    for place in range(start, end):
        if strings[place].key == key and strings[place].start == node:
            return place if score > strings[place].score else _NONE
        worst = place if strings[place].score < strings[worst].score else worst
    if end - start < _STRINGS_A_NODE:
        return end
    return worst if score > strings[worst].score else _NONE


@inline
def _extend(out: np.ndarray, place: int, strings: np.ndarray, before: int, arc: int, score: float, key: int) -> None:
    new, old = out[place], strings[before]
    new.score, new.key, new.start, new.before, new.arc, new.arcs = score, key, old.start, before, arc, old.arcs + 1


@kernel
def _trace_words(strings: np.ndarray, words: np.ndarray, first: np.ndarray, inner: np.ndarray) -> None:
    for number in range(len(words)):
        inner[first[number + 1] - 1], before = words[number].arc, words[number].before
        for place in range(first[number + 1] - 2, first[number] - 1, -1):
            inner[place], before = strings[before].arc, strings[before].before
