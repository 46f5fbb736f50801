"""Building the index from the lattices of a collection."""

from collections.abc import Iterable

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.keywords.index import PLACE, Index, fold, keys_of
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.recognizer.reading import Reading
from hmmrec.text.bidi import Direction

_LEAST_PROBABILITY = 1e-4
_LIKELY = 0.3


def build_index(readings: Iterable[tuple[str, Reading]]) -> Index:
    """From lines' ids and their readings, which must have lattices unless they are blank."""
    ids, keys, places = list[str](), [keys_of([])], [np.zeros(0, PLACE)]
    direction: Direction = "ltr"
    for name, reading in readings:
        if reading.lattice is not None:
            found, direction = _places_in(reading.lattice, len(ids)), reading.lattice.inventory.direction
            keys.append(found[0])
            places.append(found[1])
        elif reading.text:
            raise HmmrecError('an index needs readings made with detail="lattice"')
        ids.append(name)
    order = np.argsort(np.concatenate(keys), kind="stable")
    return Index(ids, direction, np.concatenate(keys)[order], np.concatenate(places)[order])


def _places_in(line: LineLattice, number: int) -> tuple[np.ndarray, np.ndarray]:
    arcs, folded = line.lattice.arcs, list(map(fold, line.words))
    keys, words = np.unique(keys_of(folded), return_inverse=True)
    places = np.zeros(len(arcs.label), PLACE)
    places["line"], places["probability"] = number, line.posteriors.arcs
    places["start"], places["end"] = line.lattice.spans
    is_word, reach = np.array(list(map(bool, folded)))[arcs.label], arcs.frames.copy()
    for arc in np.flatnonzero(~is_word & (line.posteriors.words > _LIKELY))[
        ::-1
    ]:  # a phrase goes on across punctuation
        reach[arcs.source[arc]] = max(reach[arcs.source[arc]], reach[arcs.target[arc]])
    places["next"], written = reach[arcs.target], np.flatnonzero(is_word)
    places, best = _merged(places[written], words[arcs.label[written]])
    likely = places["probability"] >= _LEAST_PROBABILITY
    places = places[likely]

    assert line.boxes is not None
    spans, boxes = np.column_stack([places["start"], places["end"]]).ravel(), np.vstack([line.boxes, line.boxes[-1]])
    for column, (name, join) in enumerate(zip(("left", "right", "top", "bottom"), (np.minimum, np.maximum) * 2)):
        places[name] = join.reduceat(boxes[:, column], spans.astype(int))[::2]
    return keys[words[arcs.label[written[best[likely]]]]], places


def _merged(places: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places of one group that overlap become the likeliest of them, with their sum. Also returns which those are."""
    base = groups.astype(np.int64) << 16
    order = np.argsort(base + places["start"], kind="stable")
    starts, ends = (base + places["start"])[order], np.maximum.accumulate((base + places["end"])[order])
    cluster = np.cumsum(starts >= np.append(-1, ends[:-1])[: len(ends)]) - 1
    ranked = np.lexsort((-places["probability"][order], cluster))
    best = order[ranked[np.flatnonzero(np.diff(cluster, prepend=-1))]]
    kept = places[best]
    kept["probability"] = np.bincount(cluster, places["probability"][order]).clip(0, 1)
    return kept, best
