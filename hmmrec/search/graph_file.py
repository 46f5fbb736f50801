"""A compiled graph on disk, memory-mapped. It is derived data: one that does not fit is made again, never migrated.

The file is a line that names it, a line of JSON, and the arrays, each starting on a multiple of 64 bytes.
"""

import json
import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from hmmrec import __version__
from hmmrec.compiled.buffers import round_up
from hmmrec.files import replacing
from hmmrec.lm.automaton import Automaton
from hmmrec.search.graph import Graph
from hmmrec.search.prefix_tree import EDGE, FINISHED, OPEN, PrefixTree

log = logging.getLogger(__name__)
WORTH_KEEPING = 200_000  # arcs; a smaller graph is compiled in a moment
_MAGIC = b"hmmrec compiled language model\n"
_TYPES = [np.dtype(kind) for kind in ("i8", "i8", EDGE, "i1", "i1", "i8", "i4", "f4", "i4", "i4", "f4")]
_ALIGNMENT, _LONGEST_HEADER = 64, 1 << 16


def kept_graph(path: Path, source: str, letters: int, build: Callable[[], Graph]) -> Graph:
    """The graph in `path` if it was made from `source`; or else a new one, which is kept there if it is large."""
    source = f"{__version__} {_TYPES} {source}"
    with suppress(OSError, ValueError, TypeError, LookupError):
        return _read(path, source, letters)
    graph = build()
    if len(graph.lm.token) >= WORTH_KEEPING and (not path.exists() or is_graph_file(path)):
        try:
            _write(path, source, graph)
            log.info("kept the compiled language model as %s, for quick starts; it may be deleted", path)
        except OSError as error:
            log.warning("cannot keep the compiled language model as %s: %s", path, error.strerror)
    return graph


def is_graph_file(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC
    return False


def _write(path: Path, source: str, graph: Graph) -> None:
    arrays = [np.ascontiguousarray(array, kind) for array, kind in zip((*graph.tree, *graph.lm[2:]), _TYPES)]
    header = {"source": source, "starts": graph.lm[:2], "one_token": graph.one_token, "warning": graph.warning}
    header["arrays"] = [(len(array), zlib.crc32(array.view(np.uint8).data)) for array in arrays]
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(_MAGIC + json.dumps(header).encode() + b"\n")
        for array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(array.view(np.uint8).data)


def _read(path: Path, source: str, letters: int) -> Graph:
    with path.open("rb") as file:
        if (
            file.read(len(_MAGIC)) != _MAGIC
            or (header := json.loads(file.readline(_LONGEST_HEADER)))["source"] != source
        ):
            raise ValueError("stale")
        # Copy-on-write, though nothing writes: kernels would be compiled again for read-only arrays.
        place, data, arrays = file.tell(), np.asarray(np.memmap(file, np.uint8, "c")), []
    for (length, checksum), kind in zip(header["arrays"], _TYPES, strict=True):
        start = round_up(place, _ALIGNMENT)
        place = start + length * kind.itemsize
        if zlib.crc32(data[start:place].data) != checksum:
            raise ValueError("damaged")
        arrays.append(data[start:place].view(kind))
    start, spelling_start = map(int, header["starts"])
    tree, lm = PrefixTree(*arrays[:5]), Automaton(start, spelling_start, *arrays[5:])
    if not _is_sound(tree, lm, letters):
        raise ValueError("damaged")
    return Graph(tree, lm, bool(header["one_token"]), str(header["warning"]))


def _is_sound(tree: PrefixTree, lm: Automaton, letters: int) -> bool:
    """Kernels check no index."""
    states, tokens, edges = len(lm.backoff_state), len(tree.run_kinds), tree.edges
    limits = [
        (np.array(lm[:2]), states),
        (lm.first, len(lm.token) + 1),
        (lm.target, states),
        (lm.backoff_state, states),
        (tree.first, len(edges) + 1),
        (tree.end, len(edges) + 1),
        (edges["letter"], letters),
        (edges["first_token"], tokens),
        (edges["spells"], tokens),
        (edges["target"], len(tree.first)),
    ]
    return bool(
        len(lm.token) == len(lm.score) == len(lm.target)
        and len(lm.first) - 1 == len(lm.backoff_score) == states
        and len(tree.first) == len(tree.end) > FINISHED
        and len(tree.bridges) == tokens
        and all(values.min() >= 0 and values.max() < limit for values, limit in limits)
        and (lm.backoff_state < np.arange(states, dtype=np.int32).clip(1)).all()
        and (tree.end >= tree.first).all()
        and np.isin(np.append(edges["target"], OPEN), np.append(np.flatnonzero(tree.end > tree.first), FINISHED)).all()
    )
