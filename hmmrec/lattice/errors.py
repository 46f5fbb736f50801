"""A path's letter errors as a sum over its arcs, from how each overlaps the reference's letters in time."""

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lattice.lattice import Lattice

SILENT = -1  # the symbol of an arc that says nothing


def arc_errors(lattice: Lattice, symbols: np.ndarray, reference: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Povey's approximation of the edit distance. `reference[i]` covers the frames `bounds[i]` to `bounds[i + 1]`.

    Every letter of the reference starts as deleted. An arc counts as inserted, less the share that it covers of one
    letter of the reference, or twice that share if it is the same letter.
    """
    errors = np.zeros(len(symbols))
    starts, ends = lattice.frames[lattice.source], lattice.frames[lattice.target]
    _compare(starts, ends, np.searchsorted(bounds, starts, "right") - 1, symbols, reference, bounds, errors)
    return errors + np.count_nonzero(reference != SILENT) * (lattice.source == 0)


@kernel
def _compare(
    starts: np.ndarray,
    ends: np.ndarray,
    first_overlapped: np.ndarray,
    symbols: np.ndarray,
    reference: np.ndarray,
    bounds: np.ndarray,
    errors: np.ndarray,
) -> None:
    for arc in range(len(symbols)):
        place, earned = first_overlapped[arc], 0.0
        while bounds[place] < ends[arc]:
            low, high = bounds[place], bounds[place + 1]
            share = (min(ends[arc], high) - max(starts[arc], low)) / (high - low)
            if reference[place] != SILENT:
                earned = max(earned, 2 * share if symbols[arc] == reference[place] else share)
            place += 1
        errors[arc] = 0 if symbols[arc] == SILENT else 1 - earned
