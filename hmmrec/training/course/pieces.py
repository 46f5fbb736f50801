"""New lines, put together from aligned pieces of real ones. They keep a network from learning its texts by heart."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from hmmrec.text.units import MARGIN, Inventory
from hmmrec.training.course.examples import Example

_LONGEST_PIECE = 4  # units
_FLATTENING = 0.75  # of the words' counts, so that rare letters show more often
_DRAWS = 3


class Words:
    """Each source of words is drawn from as often as any other."""

    def __init__(self, sources: Sequence[Mapping[str, int]], inventory: Inventory) -> None:
        self._words, self._inventory = [word for source in sources for word in source], inventory
        weights = [np.fromiter(source.values(), float) ** _FLATTENING for source in sources]
        self._shares = np.concatenate([own / own.sum() for own in weights]).cumsum()

    def sentence(self, letters: int, random: np.random.Generator) -> str:
        """Random words with about that many letters."""
        drawn = np.searchsorted(self._shares, self._shares[-1] * random.random(letters // 2 + 1))
        words = [self._words[number] for number in drawn]
        ends = np.cumsum([len(self._inventory.letters_of(word)) + 1 for word in words])
        return " ".join(words[: 1 + np.searchsorted(ends, letters if self._inventory.signs else letters - 2)])


class Pieces:
    def __init__(self, lines: Sequence[Example], inventory: Inventory, words: Words) -> None:
        self._lines, self._inventory, self._words = lines, inventory, words
        self._places: dict[tuple[int, ...], list[tuple[int, int]]] = defaultdict(list)
        for number, line in enumerate(lines):
            units = tuple(line.units.tolist())
            for start in range(1, len(units) - 1):
                place = (number, start)
                for end in range(start + 1, min(start + _LONGEST_PIECE + 1, len(units))):
                    self._places[units[start:end]].append(place)

    def like(self, line: Example, random: np.random.Generator) -> Example:
        """A new line of about the length of this one, in its margins; or itself, if the pieces spell no text."""
        for _ in range(_DRAWS):
            units = self._inventory.units_of(self._words.sentence(len(line.units) - 2, random))[1:-1].tolist()
            if all((unit,) in self._places for unit in units):
                last = len(line.units) - 1
                parts = [_part(line, 0, 1), *self._spelling(units, random), _part(line, last, last + 1)]
                pixels, widths = map(np.concatenate, zip(*parts))
                return Example(pixels, np.array([MARGIN, *units, MARGIN], np.int32), widths.cumsum())
        return line

    def _spelling(self, units: list[int], random: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
        parts, start = [], 0
        for length, chance in zip(
            random.integers(2, _LONGEST_PIECE + 1, len(units)).tolist(), random.random(len(units))
        ):
            while (piece := tuple(units[start : start + length])) not in self._places:
                length -= 1
            number, first = self._places[piece][int(chance * len(self._places[piece]))]
            parts.append(_part(self._lines[number], first, first + len(piece)))
            if (start := start + len(piece)) == len(units):
                break
        return parts


def _part(line: Example, first: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixels and the widths of some units."""
    edges = np.append(0, line.edges)[first : end + 1].clip(max=len(line.pixels))
    return line.pixels[edges[0] : edges[-1]], np.diff(edges)
