"""Language models and running text: estimating from it, and perplexity on it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.lexicon import END, START, TokenUnit, tokenise, unit_of
from hmmrec.lm.kneser_ney import NEVER, estimate
from hmmrec.lm.ngrams import NgramModel
from hmmrec.text.normalisation import Normalisation

DEFAULT_ORDERS = {"char": 7, "word": 3}


@dataclass
class Perplexity:
    """Each sentence's end is scored too. Unknown tokens are scored as `<unk>`, if the model has one."""

    log_probability: float = 0.0
    scored: int = 0
    sentences: int = 0
    tokens: int = 0
    unknown: int = 0

    @property
    def by_token(self) -> float:
        return math.exp(-self.log_probability / max(self.scored, 1))


def sentences_in(files: Iterable[PathLike | None], normalise: Normalisation = Normalisation()) -> Iterator[str]:  # noqa: B008
    """The normalised lines, less any `<s>` and `</s>` that another tool put around them."""
    lines = (normalise(line) for path in files for line in read_lines(path))
    return filter(None, (line.removeprefix(f"{START} ").removesuffix(f" {END}") for line in lines))


def estimate_from_text(sentences: Iterable[str], unit: TokenUnit, order: int | None) -> NgramModel:
    return estimate((tokenise(sentence, unit) for sentence in sentences), order or DEFAULT_ORDERS[unit])


def perplexity(model: NgramModel, sentences: Iterable[str], unit: TokenUnit | None = None) -> Perplexity:
    unit, total = unit or unit_of(model.tokens), Perplexity()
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
