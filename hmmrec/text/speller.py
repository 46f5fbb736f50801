"""The joining rules as an automaton from letters to units, for a search that cannot see the next letter yet.

Entering a letter guesses the link after it. The state remembers the guess as the set of letters that may follow,
so forms cross token boundaries and pass through marks.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.text.joining import Joining, Link, form_name, joining_of, link_between
from hmmrec.text.units import Inventory

LINE_START = 0
_SOLID = [kind for kind in Joining if kind != Joining.TRANSPARENT]
_State = tuple[Link, frozenset[Joining]]


class Speller(NamedTuple):
    """In `state`, `letter` takes the arcs from `first[state * letters + letter]` up to the next entry."""

    letters: int
    first: np.ndarray
    unit: np.ndarray
    target: np.ndarray


def build_speller(inventory: Inventory) -> Speller:
    direction = inventory.direction
    kinds = {letter: joining_of(letter) if len(letter) == 1 else Joining.NONE for letter in inventory.letters}
    present = [kind for kind in _SOLID if kind in kinds.values()]

    def guesses(kind: Joining) -> list[_State]:
        options = [(link, frozenset(k for k in present if link_between(kind, k, direction) == link)) for link in Link]
        return [(link, followers) for link, followers in options if followers]

    states = list(dict.fromkeys(state for kind in present for state in guesses(kind)))
    first, arcs = [0], []
    for number, (before, followers) in enumerate(states):
        for letter, kind in kinds.items():
            if kind == Joining.TRANSPARENT:
                arcs.append((inventory.unit_of(letter, "isolated"), number))
            elif kind in followers:
                for state in guesses(kind):
                    arcs.append(
                        (inventory.unit_of(letter, form_name(before, state[0], direction)), states.index(state))
                    )
            first.append(len(arcs))
    unit, target = np.array(arcs, np.int32).T.copy()
    return Speller(len(kinds), np.array(first, np.int32), unit, target)
