"""Word and character error rates, with bootstrap intervals."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from hmmrec.errors import HmmrecError

_RESAMPLES = 1000


@dataclass(frozen=True)
class ErrorRate:
    """`rate` and its 95% `interval` are in percent of the reference's `length`."""

    rate: float
    interval: tuple[float, float]
    substitutions: int
    deletions: int
    insertions: int
    length: int

    def share(self, count: int) -> float:
        """Of one kind of error, in percent."""
        return 100 * count / self.length


def edit_distance(reference: Sequence[str], hypothesis: Sequence[str]) -> int:
    return Levenshtein.distance(reference, hypothesis)


def fewest_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> list[str]:
    return [operation[0] for operation in Levenshtein.editops(reference, hypothesis).as_list()]


def error_rate(
    references: Sequence[Sequence[str]],
    hypotheses: Sequence[Sequence[str]],
    edits_of: Callable[[Sequence[str], Sequence[str]], list[str]] = fewest_edits,
) -> ErrorRate:
    """Over lines of tokens; a string is a line of characters."""
    edits = Counter[str]()
    lines = np.zeros((len(references), 2), np.int64)
    for number, (reference, hypothesis) in enumerate(zip(references, hypotheses, strict=True)):
        edits.update(operations := edits_of(reference, hypothesis))
        lines[number] = len(operations), len(reference)
    errors, length = lines.sum(0).tolist()
    if not length:
        raise HmmrecError("the reference has no text, so there is no error rate")
    return ErrorRate(
        100 * errors / length, _interval(lines), edits["replace"], edits["delete"], edits["insert"], length
    )


def _interval(lines: np.ndarray) -> tuple[float, float]:
    """Resample whole lines, since errors within one are not independent."""
    # Lines with the same counts are alike, which keeps the cost flat for any number of lines.
    kinds, times = np.unique(lines, axis=0, return_counts=True)
    errors, lengths = (np.random.default_rng(0).multinomial(len(lines), times / len(lines), _RESAMPLES) @ kinds).T
    low, high = np.percentile(100 * errors / np.maximum(lengths, 1), [2.5, 97.5])
    return float(low), float(high)
