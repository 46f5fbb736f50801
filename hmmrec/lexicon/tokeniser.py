"""From the words of a text to a language model's tokens."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from hmmrec.lexicon.lexicon import SPACE_TOKEN, UNKNOWN, entries_of, unit_of

_LONGEST_WORD = 100  # a longer one is not worth covering with pieces


@dataclass(frozen=True)
class Tokeniser:
    """A word's tokens do not depend on its neighbours. No tokens at all mean: cut the sentence here."""

    tokens_of: Callable[[str], Sequence[str]]
    gap: str | None = None  # the token between two words
    vocabulary: Sequence[str] = ()  # tokens that a model must have, even if its text lacks them

    def sentence(self, text: str) -> list[str]:
        gap = [self.gap] if self.gap else []
        return [token for word in text.split() for token in (*gap, *self.tokens_of(word))][len(gap) :]


CHARACTERS = Tokeniser(list, SPACE_TOKEN)
AS_WRITTEN = Tokeniser(lambda token: [token])  # for text that is tokens already


def tokeniser_for(weights: Mapping[str, float]) -> Tokeniser:
    """For a vocabulary with counts or probabilities. What its tokens cannot spell is `<unk>`."""
    tokens = list(weights)
    if unit_of(tokens) == "char":
        # In a decomposed Unicode form, one letter of the model is several characters.
        letter = re.compile("|".join([*(re.escape(t) for t in tokens if len(t) > 1 and t[0] != "<"), "."]))
        return Tokeniser(
            lambda word: [c if c in weights else UNKNOWN for c in letter.findall(word)], SPACE_TOKEN, tokens
        )
    return covering(weights)


def covering(weights: Mapping[str, float]) -> Tokeniser:
    """For a vocabulary of words and their pieces."""
    return Tokeniser(_Cover(weights), None, list(weights))


class _Cover:
    """A word that is a token stays whole. Any other is the likeliest row of prefixes, a stem and suffixes."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        total = sum(weights.values()) or 1
        self.kinds: list[dict[str, tuple[float, tuple[str, ...]]]] = [{}, {}, {}]
        for entry in entries_of(weights, "word"):
            kind = 2 if entry.joins_before else int(not entry.joins_after)
            self.kinds[kind][entry.spelling] = -math.log(max(weights[entry.token] / total, 1e-12)), (entry.token,)

    def __call__(self, word: str) -> Sequence[str]:
        prefixes, stems, suffixes = self.kinds
        if word in stems:
            return stems[word][1]
        if len(word) > _LONGEST_WORD:
            return [UNKNOWN]
        tails = _chains(word, suffixes, backward=True)
        rows = (
            (head_cost + stem[0] + tail_cost, head + stem[1] + tail)
            for start, (head_cost, head) in _chains(word, prefixes, backward=False).items()
            for length, (tail_cost, tail) in tails.items()
            if (stem := stems.get(word[start : len(word) - length]))
        )
        return min(rows, default=(0, (UNKNOWN,)))[1]


def _chains(
    word: str, affixes: Mapping[str, tuple[float, tuple[str, ...]]], backward: bool
) -> dict[int, tuple[float, tuple[str, ...]]]:
    """The cheapest row of affixes for each number of letters that they can cover at one end of the word."""
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
    size = len(word)
    for done in range(size if affixes else 0):
        if done in best:
            cost, row = best[done]
            for more in range(done + 1, size):
                if affix := affixes.get(word[size - more : size - done] if backward else word[done:more]):
                    longer = cost + affix[0], affix[1] + row if backward else row + affix[1]
                    best[more] = min(best.get(more, longer), longer)
    return best
