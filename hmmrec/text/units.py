"""The inventory of units: each letter form that has an HMM."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from hmmrec.text.bidi import Direction, Reordered, to_logical_order, to_scan_order, token_in_scan_order
from hmmrec.text.joining import FORM_NAMES, Joining, forms_of, joining_of


class Unit(NamedTuple):
    letter: str
    form: str = "isolated"

    def __str__(self) -> str:
        if self.letter == " ":
            return "<space>"
        joins = len(self.letter) == 1 and joining_of(self.letter) not in (Joining.NONE, Joining.TRANSPARENT)
        return f"{self.letter}:{self.form}" if joins else self.letter


# Every inventory starts with these: the paper at both ends of a line, any letter that the model lacks, and the gap.
MARGIN, GARBAGE, SPACE = range(3)
_SPECIAL = (Unit("<margin>"), Unit("<garbage>"), Unit(" "))
_LINKS = {name: links for links, name in FORM_NAMES.items()}


@dataclass(frozen=True)
class Inventory:
    signs: ClassVar[bool] = False
    direction: Direction
    units: tuple[Unit, ...] = _SPECIAL

    def __len__(self) -> int:
        return len(self.units)

    def extended(self, scanned_lines: Iterable[Sequence[str]]) -> Self:
        """With the forms in these lines added at the end."""
        seen = {pair for line in scanned_lines for pair in zip(line, forms_of("".join(line), self.direction))}
        return replace(self, units=(*self.units, *sorted({Unit(*pair) for pair in seen} - set(self.units))))

    @cached_property
    def letters(self) -> dict[str, int]:
        """A number for each letter; the special units keep theirs."""
        return {letter: number for number, letter in enumerate(dict.fromkeys(unit.letter for unit in self.units))}

    @cached_property
    def letter_of_unit(self) -> np.ndarray:
        return np.array([self.letters[unit.letter] for unit in self.units])

    def letters_of(self, text: str) -> Sequence[str]:
        """In logical order."""
        return text

    def can_spell(self, text: str) -> bool:
        return all(map(self.letters.__contains__, self.letters_of(text)))

    def scanned(self, text: str) -> Sequence[str]:
        """A line's letters in scan order."""
        return to_scan_order(text, self.direction).text

    def scanned_token(self, spelling: str) -> Sequence[str]:
        return token_in_scan_order(spelling, self.direction)

    def places_of(self, text: str) -> Reordered:
        """The text, and where each of its characters comes in the scan."""
        return Reordered(text, np.argsort(to_scan_order(text, self.direction).source).tolist())

    def logical(self, scanned: Sequence[str]) -> Reordered:
        return to_logical_order("".join(scanned), self.direction)

    def text_of(self, units: Iterable[int]) -> Reordered:
        """From scan order to logical order."""
        return self.logical([self.units[unit].letter for unit in units])

    def units_of(self, text: str) -> np.ndarray:
        return self.spell(self.scanned(text))

    @staticmethod
    def name_of(letter: str) -> str:
        return f"U+{ord(letter):04X}"

    def lacking(self, texts: Iterable[str]) -> str:
        """Names the letters of these texts that are not here, the commonest first."""
        counts = Counter(letter for text in texts for letter in self.letters_of(text) if letter not in self.letters)
        return " ".join(self.name_of(letter) for letter, _ in counts.most_common(20)) + " ..." * (len(counts) > 20)

    def unit_of(self, letter: str, form: str) -> int:
        """A form that training never showed borrows the most similar form of its letter."""
        return self._numbers.get((letter, form), GARBAGE)

    def spell(self, scanned: Sequence[str]) -> np.ndarray:
        """The units of a line, between two margins."""
        forms = forms_of("".join(scanned), self.direction)
        return np.array([MARGIN, *map(self.unit_of, scanned, forms, strict=False), MARGIN], np.int32)

    @cached_property
    def _numbers(self) -> dict[tuple[str, str], int]:
        def difference(form: str, other: str) -> int:
            # The link after a letter changes its shape more than the link before it.
            return sum(weight * abs(a - b) for weight, a, b in zip((2, 3), _LINKS[form], _LINKS[other]))

        best: dict[tuple[str, str], tuple[int, int]] = {}
        for number, unit in enumerate(self.units):
            for form in _LINKS:
                candidate = (difference(form, unit.form), number)
                best[unit.letter, form] = min(best.get((unit.letter, form), candidate), candidate)
        return {key: number for key, (_, number) in best.items()}
