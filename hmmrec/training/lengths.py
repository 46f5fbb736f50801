"""How many states each unit gets, and first alignments for a topology that has no model yet."""

from functools import partial
from itertools import pairwise

import numpy as np

from hmmrec.hmm.topology import MAX_HALF, Topology
from hmmrec.text.joining import Joining, joining_of
from hmmrec.text.units import GARBAGE, MARGIN, SPACE, Inventory
from hmmrec.training.em import Trainer
from hmmrec.training.passes import UNALIGNED, Batch

_PRIOR_OCCURRENCES = 2
_GAP_STATES = 2
_REST_STATES = 8  # half for raising the hands, and half for lowering them


def even_topology(inventory: Inventory, states: int) -> Topology:
    """The same length for every letter; gaps and marks, which may take no room of their own, get the least."""
    marks = [len(unit.letter) == 1 and joining_of(unit.letter) == Joining.TRANSPARENT for unit in inventory.units]
    lengths = np.where(marks, 2, states)
    lengths[[MARGIN, SPACE]] = (_REST_STATES, _GAP_STATES) if inventory.signs else (2, 2)
    return Topology(lengths)


def measured_topology(trainer: Trainer, topology: Topology, frames_per_state: float) -> Topology:
    """Lengths that follow each unit's mean width in the stored alignment."""
    frames, occurrences = trainer.executor.sum(partial(_widths, topology), trainer.batches)
    # A unit that is seldom seen keeps about the length that it has.
    states = (frames / frames_per_state + _PRIOR_OCCURRENCES * topology.lengths) / (occurrences + _PRIOR_OCCURRENCES)
    lengths = np.clip(np.round(states), 2, 2 * MAX_HALF).astype(int)
    lengths[[MARGIN, GARBAGE, SPACE]] = topology.lengths[[MARGIN, GARBAGE, SPACE]]
    return Topology(lengths)


def rescaled_topology(topology: Topology, factor: float) -> Topology:
    """For another frame rate, or other frames a state."""
    lengths = np.clip(np.round(factor * topology.lengths), 2, 2 * MAX_HALF).astype(int)
    lengths[[MARGIN, SPACE]] = np.minimum(lengths, topology.lengths)[[MARGIN, SPACE]]
    return Topology(lengths)


def _widths(topology: Topology, batch: Batch) -> np.ndarray:
    units, links = batch.shard.read("units"), batch.links()
    widths = np.bincount(batch.chains(topology).places[links[links != UNALIGNED]], minlength=len(units))
    return np.stack([np.bincount(units, weights, len(topology.lengths)) for weights in (widths, widths > 0)])


def spread_evenly(topology: Topology, batch: Batch) -> np.ndarray:
    """The flat start: every link of a line gets the same share of its frames."""
    bounds, first = batch.shard.read("bounds"), batch.chains(topology).first
    return np.interp(np.arange(bounds[-1]) + 0.5, bounds, first).astype(np.int32)


def links_between(edges: np.ndarray, places: np.ndarray, frames: int) -> np.ndarray:
    """A line's alignment in which unit u ends at frame `edges[u]`, and its links share its frames evenly."""
    first_links = np.searchsorted(places, places[0] + np.arange(len(edges) + 1))
    return (
        np.interp(np.arange(frames) + 0.5, np.append(0, edges), first_links).astype(np.int32).clip(max=len(places) - 1)
    )


def spread_as_taught(topology: Topology, columns_a_frame: int, batch: Batch) -> np.ndarray:
    """The alignment that the extraction's teacher found, whatever its own frames and states were."""
    chains = batch.chains(topology)
    lines = zip(batch.by_line("edges"), pairwise(chains.first), np.diff(batch.shard.read("bounds")))
    links = [
        first + links_between(edges / columns_a_frame, chains.places[first:end], frames)
        for edges, (first, end), frames in lines
    ]
    return np.concatenate(links).astype(np.int32)


def respread(old: Topology, new: Topology, batch: Batch) -> np.ndarray:
    """The stored alignment carried over to other lengths: units keep their frames, which their states share evenly."""
    links = batch.links()
    aligned = links != UNALIGNED
    places, new_places = batch.chains(old).places[links[aligned]], batch.chains(new).places
    start, end = (np.searchsorted(places, places, side) for side in ("left", "right"))
    first, last = (np.searchsorted(new_places, places, side) for side in ("left", "right"))
    links[aligned] = first + ((np.arange(len(places)) - start + 0.5) / (end - start) * (last - first)).astype(int)
    return links
