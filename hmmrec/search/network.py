"""Everything about a search that stays the same from line to line."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import inline
from hmmrec.hmm.halves import Halves
from hmmrec.lm.automaton import Automaton
from hmmrec.search.prefix_tree import PrefixTree
from hmmrec.search.prospects import Loop
from hmmrec.text.speller import Speller

_LAST_BIT = 31
SHARED_BIT = 1 << _LAST_BIT


class Network(NamedTuple):
    """`tail_sets[unit, joining, letter]` has a bit for each of the unit's tails that may come before the letter.

    It lets the search pass over most letters with one test. The last column has the tails for any letter.
    """

    halves: Halves
    loop: Loop
    speller: Speller
    tree: PrefixTree
    lm: Automaton
    first_tail: np.ndarray
    tail_sets: np.ndarray


def build_network(halves: Halves, loop: Loop, speller: Speller, tree: PrefixTree, lm: Automaton) -> Network:
    first_tail = halves.tail.min(1)
    bits = np.uint32(1) << np.minimum(halves.tail - first_tail[:, None], _LAST_BIT).astype(np.uint32)
    sets, filled = np.zeros((len(bits), len(speller.first) - 1), np.uint32), np.diff(speller.first) > 0
    sets[:, filled] = np.bitwise_or.reduceat(bits[:, speller.unit], speller.first[:-1][filled], axis=1)
    by_letter = sets.reshape(len(bits), -1, speller.letters)
    tail_sets = np.ascontiguousarray(np.dstack([by_letter, np.bitwise_or.reduce(by_letter, axis=2)]))
    return Network(halves, loop, speller, tree, lm, first_tail, tail_sets)


@inline
def tail_bit(network: Network, unit: int, half: int) -> int:
    """A unit's tails beyond the 31st all have SHARED_BIT."""
    return 1 << min(half - network.first_tail[unit], _LAST_BIT)
