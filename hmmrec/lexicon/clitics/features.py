"""What the weights learnt from gold can see of an analysis. A feature is a key made of its columns and its place."""

from collections.abc import Iterable, Sequence

import numpy as np

from hmmrec.lexicon.clitics.candidates import Candidates, log_posteriors
from hmmrec.lexicon.clitics.grammar import PATTERNS
from hmmrec.lexicon.clitics.keys import last_letters, mixed, word_keys
from hmmrec.lexicon.clitics.stems import DEFINITE, FRAMES, PLAIN, SUFFIXED, Evidence

_LOWEST_BELIEF = -12.0


def numbered(values: Iterable[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


_LAST_PROCLITIC = numbered(pattern.written[-1:] for pattern in PATTERNS)
_ENCLITIC = numbered(pattern.enclitic for pattern in PATTERNS)


def belief(evidence: Evidence, rows: Candidates) -> np.ndarray:
    """The stem model's log probability of each analysis, with a floor so that gold can overrule it."""
    return np.maximum(log_posteriors(evidence.score, rows.starts), _LOWEST_BELIEF)


def word_features(rows: Candidates, evidence: Evidence) -> list[np.ndarray]:
    before, after, frame = _LAST_PROCLITIC[rows.pattern], _ENCLITIC[rows.pattern], FRAMES[rows.pattern]
    letters, length = rows.letters, np.count_nonzero(rows.letters, axis=1)
    first, last = letters[:, 0], last_letters(letters)
    start, end = mixed(first, letters[:, 1]), mixed(last_letters(letters, 2), last)
    count, others = _magnitude(evidence.word_count), _magnitude(evidence.others)
    total, sureness = _magnitude(evidence.others.sum(axis=1)), np.round(belief(evidence, rows) / 2).astype(int)
    return keyed(
        [
            (rows.pattern, rows.listed),
            (rows.word_key, rows.pattern),
            (rows.stem_key,),
            (word_keys(letters),),
            (word_keys(letters), frame),
            (before, after, length),
            (before, first),
            (before, start),
            (before, start, letters[:, 2]),
            (frame, end),
            (after, last),
            (after, end),
            (after, end, last_letters(letters, 3)),
            (frame, first, last, length),
            (before, after, sureness),
            (frame, total, count),
            (before, total),
            (after, total),
            (frame, others[:, PLAIN], count),
            (frame, others[:, DEFINITE], count),
            (frame, others[:, SUFFIXED], count),
        ]
    )


def keyed(features: Sequence[tuple[np.ndarray, ...]], first: int = 0) -> list[np.ndarray]:
    return [mixed(np.full(len(columns[0]), place), *columns) for place, columns in enumerate(features, first)]


def _magnitude(counts: np.ndarray) -> np.ndarray:
    return np.ceil(np.log1p(counts)).astype(int)
