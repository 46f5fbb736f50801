"""Transcript graphs. A line starts and ends in the middle of a margin, so each is a plain chain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.hmm.topology import Topology


class Chains(NamedTuple):
    """Several lines' chains, end to end. A link has a slot, the neighbour that it sees, and its unit's index."""

    first: np.ndarray
    slots: np.ndarray
    neighbours: np.ndarray
    places: np.ndarray  # into the lines' units, end to end


def build_chains(topology: Topology, spellings: Sequence[np.ndarray]) -> Chains:
    units, bounds = np.concatenate(spellings), offsets([len(spelling) for spelling in spellings])
    start, end = topology.first_slot[units], topology.first_slot[units + 1]
    middle = start + topology.heads[units]
    start[bounds[:-1]], end[bounds[1:] - 1] = middle[bounds[:-1]], middle[bounds[1:] - 1]
    first_link = offsets(end - start)
    places = np.repeat(np.arange(len(units)), end - start)
    slots = start[places] + np.arange(len(places)) - first_link[places]
    return Chains(first_link[bounds], slots, units[np.where(topology.in_tail[slots], places + 1, places - 1)], places)
