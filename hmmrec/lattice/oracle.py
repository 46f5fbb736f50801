"""The fewest errors that any path of a lattice makes."""

from collections.abc import Sequence

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.lattice.lattice import Lattice

_SILENT = 0


def oracle_errors(lattice: Lattice, said: Sequence[str], reference: Sequence[str]) -> int:
    """The least edit distance to `reference`, where an arc says `said[label]`, which may be empty."""
    numbers = {"": _SILENT}
    symbols, wanted = (
        np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64) for names in (said, reference)
    )
    errors = np.full((len(lattice.frames), len(wanted) + 1), len(lattice.label) + len(wanted), np.int32)
    errors[0] = np.arange(len(wanted) + 1)
    _relax(lattice.source, lattice.target, symbols[lattice.label], wanted, errors)
    return int(errors[-1, -1])


@kernel
def _relax(source: np.ndarray, target: np.ndarray, symbols: np.ndarray, wanted: np.ndarray, errors: np.ndarray) -> None:
    for arc in range(len(symbols)):
        before, after, inserted = errors[source[arc]], errors[target[arc]], int(symbols[arc] != _SILENT)
        after[0] = min(after[0], before[0] + inserted)
        for done in range(1, len(after)):
            matched = before[done - 1] + (symbols[arc] != wanted[done - 1])
            after[done] = min(after[done], before[done] + inserted, after[done - 1] + 1, matched)
