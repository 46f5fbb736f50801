"""Learning a segmenter from raw text, from gold segmentations, or from both."""

import logging
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.clitics.candidates import Candidates, below_best, best_rows, candidates_of, rows_of
from hmmrec.lexicon.clitics.context import Cues, context_features, count_contexts
from hmmrec.lexicon.clitics.features import belief, word_features
from hmmrec.lexicon.clitics.gold import (
    GAP,
    Example,
    right_analyses,
    scheme_of,
    seems_table,
    table_examples,
    text_examples,
)
from hmmrec.lexicon.clitics.keys import Table
from hmmrec.lexicon.clitics.splitting import parts_of
from hmmrec.lexicon.clitics.stems import learn_stems, weigh
from hmmrec.lexicon.joining import seems_tokenised
from hmmrec.lexicon.segmenter import BELIEF_WEIGHT, Segmenter
lazy from hmmrec.lexicon.clitics.fitting import fit

log = logging.getLogger(__name__)
_CONTEXT_WORDS = 3_000_000  # neighbours are counted in this much raw text; more adds memory and no accuracy


@dataclass
class _Material:
    counts: Counter[str] = field(default_factory=Counter)  # of raw tokens
    text: list[str] = field(default_factory=list)
    gold: list[Example] = field(default_factory=list)
    right: list[list[bool]] = field(default_factory=list)  # for each analysis of each gold word

    def add_text(self, lines: Iterable[str]) -> None:
        for tokens in map(str.split, lines):
            self.counts.update(tokens)
            if len(self.text) < _CONTEXT_WORDS:
                self.text += [*map(sys.intern, tokens), ""]

    def add_gold(self, examples: list[Example]) -> None:
        distinct = set(examples)
        scheme = scheme_of(distinct)
        right = {example: right_analyses(example, scheme) for example in distinct | {GAP}}
        self.gold += [GAP, *examples, GAP]
        self.right += [right[example] for example in (GAP, *examples, GAP)]


def learn_from_counts(counts: Mapping[str, int]) -> Segmenter:
    """From the counts of raw words, which may have punctuation stuck to them."""
    return _learn(_Material(Counter(counts)))


def learn_from_files(paths: Sequence[PathLike | None]) -> Segmenter:
    """Each file is raw text, a table of gold segmentations or tokenised text, as its first lines show."""
    material = _Material()
    for path in paths:
        name, lines = str(path or "standard input"), read_lines(path)
        head = list(islice(lines, 1000))
        if seems_table(head):
            log.info("%s: gold segmentations", name)
            material.add_gold(list(table_examples(chain(head, lines), name)))
        elif seems_tokenised(head):
            log.info("%s: tokenised text", name)
            material.add_gold(list(text_examples(chain(head, lines))))
        else:
            log.info("%s: raw text", name)
            material.add_text(chain(head, lines))
    if not any(example.word for example in material.gold) and not any(parts_of(t).word for t in material.counts):
        raise HmmrecError(
            f"{', '.join(str(path or 'standard input') for path in paths)}: no Arabic words to learn from"
        )
    return _learn(material)


def _learn(material: _Material) -> Segmenter:
    word_of = {token: parts_of(token).word for token in material.counts} | {"": ""}
    counts = Counter(example.word for example in [GAP, *material.gold])
    for token, count in material.counts.items():
        counts[word_of[token]] += count
    words = sorted(counts)  # word 0 is the empty one, which stands between sentences
    numbers = {word: number for number, word in enumerate(words)}
    rows, gold = candidates_of(words), np.array([numbers[example.word] for example in material.gold], int)
    right = np.fromiter(chain.from_iterable(material.right), bool)
    segmenter = Segmenter(learn_stems(rows, np.array([counts[word] for word in words]), _given(rows, gold, right)))
    segmenter.remember(words, rows)
    cues = Cues.of(words)
    if material.text:
        text = np.array([0] + [numbers[word_of[token]] for token in material.text])
        patterns = np.array([segmenter.choices[word] for word in words])
        segmenter = replace(segmenter, context_weights=count_contexts(cues, patterns, text))
    if (np.diff(rows.starts)[gold] > 1).any():
        segmenter = _fitted(segmenter, rows, cues, gold, right)
        segmenter.remember(words, rows)
    return segmenter


def _given(rows: Candidates, gold: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The row that gold most often gives each word, or -1 if it leaves the choice open."""
    votes = np.bincount(rows_of(rows.starts, gold)[0][right], minlength=len(rows.word))
    winners = np.add.reduceat(below_best(votes, rows.starts) == 0, rows.starts[:-1])
    return np.where(winners == 1, best_rows(votes, rows.starts), -1)


def _fitted(segmenter: Segmenter, rows: Candidates, cues: Cues, gold: np.ndarray, right: np.ndarray) -> Segmenter:
    sizes = np.diff(rows.starts)[gold]
    places, right = np.flatnonzero(sizes > 1), right[np.repeat(sizes > 1, sizes)]
    picked, starts = rows_of(rows.starts, gold[places])
    before, after = (cues.at(gold[np.repeat(places + step, np.diff(starts))]) for step in (-1, 1))
    evidence = weigh(segmenter.stems, rows)
    own = [feature[picked] for feature in word_features(rows, evidence)]
    around = context_features(before, after, rows.pattern[picked], rows.word_key[picked])
    offset = sum(map(segmenter.context_weights.get, around), BELIEF_WEIGHT * belief(evidence, rows)[picked])
    keys, weights = fit([*own, *around], offset, right, starts)
    is_own, raw = np.isin(keys, np.unique(own)), segmenter.context_weights
    context = Table.of_sums(np.append(raw.keys, keys[~is_own]), np.append(raw.values[:-1], weights[~is_own]))
    return Segmenter(segmenter.stems, Table.of_sums(keys[is_own], weights[is_own]), context)
