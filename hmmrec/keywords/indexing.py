"""Building the index from the lattices of a collection."""

from collections.abc import Iterable

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.keywords.index import PLACE, Index, fold, keys_of, merged
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.recognizer.reading import Reading
from hmmrec.text.units import SPACE, Inventory

import os

_LEAST_PROBABILITY = float(os.environ.get("LEAST", 1e-4))


def build_index(readings: Iterable[tuple[str, Reading]], inventory: Inventory) -> Index:
    """From lines' ids and their readings, which must have lattices unless they are blank."""
    ids, keys, places = list[str](), [keys_of([])], [np.zeros(0, PLACE)]
    for name, reading in readings:
        if reading.lattice is not None:
            found = _places_in(reading.lattice, len(ids))
            keys.append(found[0])
            places.append(found[1])
        elif reading.text:
            raise HmmrecError('an index needs readings made with detail="lattice"')
        ids.append(name)
    order = np.argsort(np.concatenate(keys), kind="stable")
    letters = "".join(sorted({c for letter in list(inventory.letters)[SPACE + 1 :] for c in fold(letter)}))
    return Index(ids, letters, inventory.direction, np.concatenate(keys)[order], np.concatenate(places)[order])


def _places_in(line: LineLattice, number: int) -> tuple[np.ndarray, np.ndarray]:
    arcs, folded = line.lattice.arcs, list(map(fold, line.words))
    keys, words = np.unique(keys_of(folded), return_inverse=True)
    places = np.zeros(len(arcs.label), PLACE)
    places["line"], places["probability"], places["next"] = number, line.posteriors.arcs, arcs.frames[arcs.target]
    places["start"], places["end"] = line.lattice.spans
    written = np.flatnonzero(np.array(list(map(bool, folded)))[arcs.label])
    places, best = merged(places[written], words[arcs.label[written]])
    likely = places["probability"] >= _LEAST_PROBABILITY
    places = places[likely]

    assert line.boxes is not None
    spans, boxes = np.column_stack([places["start"], places["end"]]).ravel(), np.vstack([line.boxes, line.boxes[-1]])
    for column, (name, join) in enumerate(zip(("left", "right", "top", "bottom"), (np.minimum, np.maximum) * 2)):
        places[name] = join.reduceat(boxes[:, column], spans.astype(int))[::2]
    return keys[words[arcs.label[written[best[likely]]]]], places
