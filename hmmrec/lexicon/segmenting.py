"""Segmenting running text, where a word's neighbours help to choose its analysis."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from hmmrec.lexicon.clitics.analyses import analyses
from hmmrec.lexicon.clitics.candidates import below_best, best_rows, candidates_of
from hmmrec.lexicon.clitics.context import Cues, context_features
from hmmrec.lexicon.clitics.splitting import parts_of, printed
from hmmrec.lexicon.scheme import Scheme
from hmmrec.lexicon.segmenter import Segmenter

_GAPS = re.compile(r"(\s+)")
_BLOCK_CHARACTERS = 500_000
_REMEMBERED_TOKENS = 1_000_000
_MARGIN = 3.0  # neighbours hardly ever lift an analysis that is further behind than this


class _Choice(NamedTuple):
    text: str
    pattern: int
    score: float


def segment_lines(segmenter: Segmenter, lines: Iterable[str], scheme: Scheme) -> Iterator[str]:
    """Each line with its clitics split off, so that `join` gives it back."""
    memory = _Memory(segmenter, scheme)
    for block in _blocks(lines):
        if len(memory.texts) > _REMEMBERED_TOKENS:
            memory = _Memory(segmenter, scheme)
        yield from memory.segmented(block)


def _blocks(lines: Iterable[str]) -> Iterator[list[str]]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        if (size := size + len(line) + 1) > _BLOCK_CHARACTERS:
            yield block
            block, size = [], 0
    yield block


class _Memory:
    """Each distinct token is analysed once. Only those with a close second choice are looked at in context."""

    def __init__(self, segmenter: Segmenter, scheme: Scheme) -> None:
        self.segmenter, self.scheme = segmenter, scheme
        self.texts = {"": ""}
        self.words = {"": ""}
        self.doubtful: dict[str, list[_Choice]] = {}

    def segmented(self, lines: list[str]) -> Iterator[str]:
        rows = [_GAPS.split(line) for line in lines]
        tokens = ["", *chain.from_iterable([*row[::2], ""] for row in rows)]
        if new := list(set(tokens).difference(self.texts)):
            self._analyse(new)
        texts = list(map(self.texts.__getitem__, tokens))
        if places := [place for place, token in enumerate(tokens) if token in self.doubtful]:
            for place, text in zip(places, self._in_context(tokens, places)):
                texts[place] = text
        start = 1
        for row in rows:
            end = start + len(row) // 2 + 1
            row[::2] = texts[start:end]
            start = end + 1
            yield "".join(row)

    def _analyse(self, tokens: list[str]) -> None:
        parts = list(map(parts_of, tokens))
        options = [analyses(part.word) for part in parts]
        rows = candidates_of([part.word for part in parts], options)
        scores = below_best(self.segmenter.scores(rows), rows.starts)
        close = np.flatnonzero(scores > -_MARGIN)
        flat = list(chain.from_iterable(options))
        choices: list[list[_Choice]] = [[] for _ in tokens]
        for row, at, score in zip(close.tolist(), rows.word[close].tolist(), scores[close].tolist()):
            choices[at].append(
                _Choice(printed(tokens[at], parts[at], flat[row], self.scheme), flat[row].pattern, score)
            )
        for token, part, found in zip(tokens, parts, choices):
            self.texts[token], self.words[token] = found[0].text, part.word
            if len(found) > 1:
                self.doubtful[token] = found

    def _in_context(self, tokens: list[str], places: list[int]) -> list[str]:
        groups = [self.doubtful[tokens[place]] for place in places]
        sizes = list(map(len, groups))
        group = np.repeat(np.arange(len(places)), sizes)
        before, own, after = (
            Cues.of([self.words[tokens[at + step]] for at in places]).at(group) for step in (-1, 0, 1)
        )
        texts, patterns, scores = zip(*chain.from_iterable(groups))
        features = context_features(before, after, np.array(patterns), own.word)
        totals = sum(map(self.segmenter.context_weights.get, features), np.array(scores))
        return [texts[row] for row in best_rows(totals, np.cumsum([0, *sizes]))]
