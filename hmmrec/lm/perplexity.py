"""Perplexity by token, by word and by character, so that models of different units compare."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from hmmrec.lexicon.lexicon import tokenise, unit_of
from hmmrec.lm.ngrams import NEVER, NgramModel


@dataclass
class Perplexity:
    log_probability: float = 0.0
    scored: int = 0
    sentences: int = 0
    tokens: int = 0
    unknown: int = 0

    @property
    def by_token(self) -> float:
        return math.exp(-self.log_probability / max(self.scored, 1))


def perplexity(model: NgramModel, sentences: Iterable[str]) -> Perplexity:
    unit, total = unit_of(model.tokens), Perplexity()
    tokenised = (tokenise(sentence, unit) for sentence in sentences)
    while batch := list(islice(tokenised, 20_000)):
        scores = model.token_scores(batch)
        possible = scores > NEVER / 2
        total.log_probability += float(scores[possible].sum())
        total.scored += int(possible.sum())
        total.sentences += len(batch)
        total.tokens += sum(map(len, batch))
        total.unknown += sum(token not in model.numbers for sentence in batch for token in sentence)
    return total
