"""What a search may read, and how likely each text is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from hmmrec.lexicon.lexicon import END, RESERVED, Entry, TokenUnit, entries_of
from hmmrec.lm.ngrams import NgramModel

LanguageUnit = Literal["char", "word", "morph", "paw", "gloss"]
_FORBIDDEN = -1e6  # beyond any beam


@dataclass(frozen=True)
class Language:
    ngrams: NgramModel
    unit: LanguageUnit
    # A character model that spells `<unk>`. A word starts after the sentence's start and a gap, and ends with a gap.
    spelling: NgramModel | None = None
    lexicon: Sequence[str] | None = None  # the tokens to read, if not those of the n-grams
    one_token: bool = False  # whether every line is exactly one token
    stored: Path | None = None  # the model's file that it came from

    @property
    def entries(self) -> list[Entry]:
        return entries_of(self.lexicon or self.ngrams.tokens, "char" if self.unit == "char" else "word")


def any_of(counts: Mapping[str, float], unit: TokenUnit) -> Language:
    """Any row of these tokens, each as likely as its count says."""
    tokens = [token for token in counts if token not in RESERVED]
    weights = np.array([max(counts[token], 0.5) for token in tokens])
    probabilities = np.append(np.zeros(1 + len(RESERVED)), np.log(weights / weights.sum())).astype(np.float32)
    keys = np.arange(-1, len(probabilities) - 1)
    return Language(NgramModel((*RESERVED, *tokens), keys, probabilities, np.zeros_like(probabilities)), unit)


def one_of(tokens: Sequence[str]) -> Language:
    """The closed list in which a line is any one of these, all as likely."""
    size, listed = len(RESERVED) + len(tokens), np.arange(len(tokens)) + len(RESERVED)
    keys = np.concatenate([np.arange(-1, size), (1 + listed) * size + RESERVED.index(END)])
    probabilities, backoffs = np.zeros((2, len(keys)), np.float32)
    probabilities[1 : 1 + len(RESERVED)] = backoffs[1 + listed] = _FORBIDDEN
    probabilities[1 + listed] = -np.log(len(tokens))
    return Language(NgramModel((*RESERVED, *tokens), keys, probabilities, backoffs), "word", one_token=True)
