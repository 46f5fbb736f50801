"""The fewest errors that any path of a lattice makes."""

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lattice.lattice import Lattice

SILENT = -1


def oracle_errors(lattice: Lattice, symbols: np.ndarray, reference: np.ndarray) -> int:
    """The edit distance to `reference`, where each arc says one symbol, or nothing if that is SILENT."""
    errors = np.full((len(lattice.frames), len(reference) + 1), len(symbols) + len(reference), np.int32)
    errors[0] = np.arange(len(reference) + 1)
    _relax(lattice.source, lattice.target, symbols.astype(np.int64), reference.astype(np.int64), errors)
    return int(errors[-1, -1])


@kernel
def _relax(source: np.ndarray, target: np.ndarray, symbols: np.ndarray, wanted: np.ndarray, errors: np.ndarray) -> None:
    for arc in range(len(symbols)):
        before, after, inserted = errors[source[arc]], errors[target[arc]], int(symbols[arc] != SILENT)
        after[0] = min(after[0], before[0] + inserted)
        for done in range(1, len(after)):
            matched = before[done - 1] + (symbols[arc] != wanted[done - 1])
            after[done] = min(after[done], before[done] + inserted, after[done - 1] + 1, matched)
