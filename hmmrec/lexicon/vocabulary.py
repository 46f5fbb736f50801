"""Choosing a vocabulary: the most frequent words whole, the rest split, and the most frequent tokens of all kept."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

from hmmrec.lexicon.learning import learn_from_counts
from hmmrec.lexicon.lexicon import SPACE_TOKEN, UNKNOWN, escape
from hmmrec.lexicon.scheme import read_scheme
from hmmrec.lexicon.segmenter import Segmenter
from hmmrec.lexicon.tokeniser import tokeniser_for
from hmmrec.options import Options, ranged

LexiconUnit = Literal["char", "word", "morph", "paw"]
Counts = Mapping[str, int]
_PUNCTUATED = regex.compile(r"(\p{P}*)(.+?)(\p{P}*)", regex.DOTALL)
# After a letter that does not join the next, and on both sides of a hamza on the line.
_PAW_BORDER = regex.compile(
    r"(?<=[\p{Joining_Type=R}ء]\p{M}*)(?=[\p{Joining_Type=R}\p{Joining_Type=D}])|(?<=\p{L}\p{M}*)(?=ء)"
)
_WHOLE_FROM = 50  # occurrences


@dataclass(frozen=True)
class VocabularyOptions(Options):
    size: int = ranged(200_000, 1, 100_000_000)
    whole: int | None = ranged(None, 0, 100_000_000)
    scheme: str = "D3"


def build_vocabulary(
    words: Counts, unit: LexiconUnit, options: VocabularyOptions, segmenter: Segmenter | None = None
) -> dict[str, int]:
    """Tokens with their counts, the most frequent first. Morphs need a segmenter, or else learn one from the words."""
    tokens, bare = Counter[str](), Counter[str]()
    for word, count in words.items():
        if word == UNKNOWN:
            continue
        if unit == "char":
            around: Sequence[str] = [*word, SPACE_TOKEN]
        elif word.isalnum():
            around, bare[word] = (), bare[word] + count
        else:
            before, core, after = _PUNCTUATED.fullmatch(word).groups()
            around = [f"{escape(mark)}+" for mark in before] + [f"+{escape(mark)}" for mark in after]
            bare[core] += count
        for token in around:
            tokens[token] += count

    ranked, split = _ranked(bare), _splitter(unit, bare, options, segmenter)
    whole = sum(count >= _WHOLE_FROM for count in bare.values()) if options.whole is None else options.whole
    for rank, (word, count) in enumerate(ranked):
        for token in (escape(word),) if rank < whole else split(word):
            tokens[token] += count
    return dict(_ranked(tokens)[: options.size])


def unknown_words(vocabulary: Mapping[str, float], words: Counts) -> int:
    """How many of the running words the vocabulary cannot spell."""
    tokens_of = tokeniser_for(vocabulary).tokens_of
    return sum(count for word, count in words.items() if UNKNOWN in tokens_of(word))


def _ranked(counts: Counts) -> list[tuple[str, int]]:
    """Of tokens that are as frequent, a short one is the likelier to come again."""
    return sorted(counts.items(), key=lambda item: (-item[1], len(item[0]), item[0]))


def _splitter(
    unit: LexiconUnit, words: Counts, options: VocabularyOptions, segmenter: Segmenter | None
) -> Callable[[str], Sequence[str]]:
    if unit == "morph":
        scheme, chosen = read_scheme(options.scheme), segmenter or learn_from_counts(words)
        chosen.prepare(words)
        return lambda word: chosen.split_word(word, scheme)
    return _parts_of_word if unit == "paw" else lambda word: (escape(word),)


def _parts_of_word(word: str) -> list[str]:
    *parts, last = map(escape, _PAW_BORDER.split(word))
    return [*(f"{part}+" for part in parts), last]
