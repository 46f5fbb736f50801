"""Language models and running text: estimating from it, and perplexity on it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.lexicon import TokenUnit, tokenise, unit_of
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.ngrams import NgramModel
from hmmrec.text.normalisation import Normalisation

DEFAULT_ORDERS = {"char": 7, "word": 3}


@dataclass
class Perplexity:
    """Unknown tokens are scored as `<unk>`, and each sentence's end is a token too."""

    log_probability: float = 0.0
    sentences: int = 0
    tokens: int = 0
    unknown: int = 0

    @property
    def by_token(self) -> float:
        return math.exp(-self.log_probability / (self.tokens + self.sentences))


def sentences_in(files: Iterable[PathLike | None], normalise: Normalisation = Normalisation()) -> Iterator[str]:  # noqa: B008
    return filter(None, (normalise(line) for path in files for line in read_lines(path)))


def estimate_from_text(sentences: Iterable[str], unit: TokenUnit, order: int | None) -> NgramModel:
    return estimate((tokenise(sentence, unit) for sentence in sentences), order or DEFAULT_ORDERS[unit])


def perplexity(model: NgramModel, sentences: Iterable[str]) -> Perplexity:
    unit, total = unit_of(model.tokens), Perplexity()
    tokenised = (tokenise(sentence, unit) for sentence in sentences)
    while batch := list(islice(tokenised, 20_000)):
        total.log_probability += float(model.token_scores(batch).sum())
        total.sentences += len(batch)
        total.tokens += sum(map(len, batch))
        total.unknown += sum(token not in model.numbers for sentence in batch for token in sentence)
    return total
