"""A compiled graph on disk. It is derived data: one that does not fit is made again, never migrated."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from hmmrec.array_file import ArrayFile
from hmmrec.lm.automaton import Automaton
from hmmrec.search.graph import Graph
from hmmrec.search.prefix_tree import EDGE, FINISHED, OPEN, PrefixTree
from hmmrec.version import __version__

log = logging.getLogger(__name__)
WORTH_KEEPING = 200_000  # arcs; a smaller graph is compiled in a moment
GRAPH_FILE = ArrayFile(
    b"hmmrec compiled language model\n",
    [np.dtype(kind) for kind in ("i8", "i8", EDGE, "i1", "i1", "i8", "i4", "f4", "i4", "i4", "f4")],
)


def kept_graph(path: Path, source: str, letters: int, build: Callable[[], Graph]) -> Graph:
    """The graph in `path` if it was made from `source`; or else a new one, which is kept there if it is large."""
    source = f"{__version__} {GRAPH_FILE.types} {source}"
    with suppress(OSError, ValueError, TypeError, LookupError):
        header, arrays = GRAPH_FILE.read(path, verify=True)
        start, spelling_start = map(int, header["starts"])
        tree, lm = PrefixTree(*arrays[:5]), Automaton(start, spelling_start, *arrays[5:])
        if header["source"] == source and _is_sound(tree, lm, letters):
            return Graph(tree, lm, bool(header["one_token"]), str(header["warning"]))
    graph = build()
    if len(graph.lm.token) >= WORTH_KEEPING and (not path.exists() or GRAPH_FILE.is_at(path)):
        header = {"source": source, "starts": graph.lm[:2], "one_token": graph.one_token, "warning": graph.warning}
        try:
            GRAPH_FILE.write(path, header, [*graph.tree, *graph.lm[2:]])
            log.info("kept the compiled language model as %s, for quick starts; it may be deleted", path)
        except OSError as error:
            log.warning("cannot keep the compiled language model as %s: %s", path, error.strerror)
    return graph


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
