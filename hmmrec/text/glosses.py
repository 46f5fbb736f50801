"""The inventory of a sign language: each whole gloss is one letter, and has one HMM."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from hmmrec.text.bidi import Direction, Reordered
from hmmrec.text.units import MARGIN, Inventory, Unit

RESERVED_GLOSSES = frozenset({"<margin>", "<garbage>", "<space>", "<s>", "</s>", "<unk>"})


@dataclass(frozen=True)
class Glosses(Inventory):
    """The margin is the rest before and after a sentence, and the gap is the movement from one sign to the next.

    Signs follow each other in time, whatever script their glosses are written in.
    """

    signs: ClassVar[bool] = True
    direction: Direction = "ltr"

    def extended(self, scanned_lines: Iterable[Sequence[str]]) -> Self:
        seen = {gloss for line in scanned_lines for gloss in line}
        return replace(self, units=(*self.units, *map(Unit, sorted(seen - self.letters.keys()))))

    def letters_of(self, text: str) -> Sequence[str]:
        return [letter for gloss in text.split() for letter in (" ", gloss)][1:] or list(text)

    def scanned(self, text: str) -> Sequence[str]:
        return self.letters_of(text)

    def scanned_token(self, spelling: str) -> Sequence[str]:
        return self.letters_of(spelling)

    def places_of(self, text: str) -> Reordered:
        return self.logical(self.scanned(text))

    def logical(self, scanned: Sequence[str]) -> Reordered:
        return Reordered("".join(scanned), [place for place, gloss in enumerate(scanned) for _ in gloss])

    def spell(self, scanned: Sequence[str]) -> np.ndarray:
        return np.array([MARGIN, *(self.unit_of(gloss, "isolated") for gloss in scanned), MARGIN], np.int32)

    @staticmethod
    def name_of(letter: str) -> str:
        return letter
