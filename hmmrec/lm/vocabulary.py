"""Tokenising a text by the vocabulary of the models that are to score it."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import RESERVED, UNKNOWN, entries_of, escape, unit_of
from hmmrec.lexicon.tokeniser import tokeniser_for

# A word model can have a few tokens such as "+5" or "A+". The affixes of a morph model are among its likeliest.
_LEAST_AFFIX_SHARE = 0.002


class LanguageModel(Protocol):
    def unigrams(self) -> dict[str, float]: ...

    def token_scores(self, sentences: Sequence[Sequence[str]]) -> np.ndarray: ...


class Sentence(NamedTuple):
    words: list[str]
    tokens: list[str]
    unknown_words: int


class Vocabulary:
    def __init__(self, models: Sequence[LanguageModel]) -> None:
        unigrams = [model.unigrams() for model in models]
        if len({unit_of(list(own)) for own in unigrams}) > 1:
            raise HmmrecError("a model of characters cannot be mixed with one of words")
        self._weights: dict[str, float] = {}
        for own in unigrams:
            for token, probability in own.items():
                if token not in RESERVED:
                    self._weights[token] = self._weights.get(token, 0) + probability
        self._splits = _affix_share(self._weights) > _LEAST_AFFIX_SHARE
        self.gap: str | None = None
        self._tokens_of: Callable[[str], Sequence[str]] = self._whole
        if self._splits or unit_of(list(self._weights)) == "char":
            tokeniser = tokeniser_for(self._weights)
            self.gap, self._tokens_of = tokeniser.gap, functools.lru_cache(1 << 17)(tokeniser.tokens_of)

    def sentence(self, line: str, as_tokens: bool = False) -> Sentence:
        """Of plain words, or of tokens. A word that comes split stays so if the model has all its pieces."""
        words: list[str] = []
        tokens: list[str] = []
        unknown = 0
        for word, given in _words_of_tokens(line) if as_tokens else ((word, []) for word in line.split()):
            kept = self._splits and len(given) > 1 and all(token in self._weights for token in given)
            own = given if kept else self._tokens_of(word)
            tokens += [self.gap, *own] if self.gap and words else own
            words.append(word)
            unknown += UNKNOWN in own
        return Sentence(words, tokens, unknown)

    def _whole(self, word: str) -> list[str]:
        """Other toolkits do not escape."""
        return [next((token for token in (escape(word), word) if token in self._weights), UNKNOWN)]


def _affix_share(weights: Mapping[str, float]) -> float:
    entries = entries_of((token for token in weights if "+" in token), "word")
    affixes = (entry for entry in entries if (entry.joins_before or entry.joins_after) and entry.spelling.isalpha())
    return sum(weights[entry.token] for entry in affixes) / (sum(weights.values()) or 1)


def _words_of_tokens(line: str) -> Iterator[tuple[str, list[str]]]:
    word, joins = "", False
    tokens: list[str] = []
    for token in line.split():
        entry = entries_of([token], "word")[0] if "+" in token or "\\" in token else None
        if tokens and not joins and not (entry and entry.joins_before):
            yield word, tokens
            word, tokens = "", []
        word, joins = word + (entry.spelling if entry else token), bool(entry and entry.joins_after)
        tokens.append(token)
    if tokens:
        yield word, tokens
