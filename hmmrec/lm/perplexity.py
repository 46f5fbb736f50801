"""Perplexity by token, by word and by character, so that models of different units compare."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import batched

from hmmrec.errors import HmmrecError
from hmmrec.lm.ngrams import NEVER
from hmmrec.lm.vocabulary import LanguageModel, Vocabulary

_BATCH_SENTENCES = 5000


@dataclass
class Perplexity:
    """One natural log probability, shared out three ways. A sentence's end counts as a token, a word and a character.

    An unknown word costs what `<unk>` does, and nothing for its spelling. Tokens that have no probability at all,
    as when a model lacks `<unk>`, are `unscored`.
    """

    log_probability: float = 0.0
    sentences: int = 0
    tokens: int = 0
    words: int = 0
    characters: int = 0  # with the spaces
    unknown_words: int = 0
    unscored: int = 0

    @property
    def by_token(self) -> float:
        return self._over(self.tokens)

    @property
    def by_word(self) -> float:
        return self._over(self.words)

    @property
    def by_character(self) -> float:
        return self._over(self.characters)

    @property
    def unknown_percent(self) -> float:
        return 100 * self.unknown_words / max(self.words, 1)

    def _over(self, count: int) -> float:
        exponent = -self.log_probability / max(count - self.unscored + self.sentences, self.sentences)
        return math.exp(exponent) if exponent < 700 else math.inf


def perplexity(model: LanguageModel, sentences: Iterable[str], as_tokens: bool = False) -> Perplexity:
    """On normalised lines, which the model's own vocabulary tokenises. For `as_tokens`, see `sentences_in`."""
    vocabulary, total = Vocabulary([model]), Perplexity()
    tokenised = (vocabulary.sentence(line, as_tokens) for line in sentences if line)
    for batch in batched(tokenised, _BATCH_SENTENCES):
        scores = model.token_scores([sentence.tokens for sentence in batch])
        possible = scores > NEVER / 2
        total.log_probability += float(scores[possible].sum())
        total.unscored += int((~possible).sum())
        for words, tokens, unknown in batch:
            total.sentences += 1
            total.tokens += len(tokens)
            total.words += len(words)
            total.characters += len(" ".join(words))
            total.unknown_words += unknown
    if not total.sentences:
        raise HmmrecError("there is no text to score")
    return total
