"""hmmrec: handwriting and sign language recognition with hidden Markov models."""

import importlib
from typing import TYPE_CHECKING, Any

from hmmrec.errors import HmmrecError, LineError
from hmmrec.version import __version__ as __version__

if TYPE_CHECKING:
    from hmmrec.corpus.reading import read_corpus
    from hmmrec.evaluation.scoring import score
    from hmmrec.export.pages import write_pages
    from hmmrec.keywords.index import load_index
    from hmmrec.keywords.indexing import build_index
    from hmmrec.recognizer.inputs import lines_to_read
    from hmmrec.recognizer.reading import Reading, Span
    from hmmrec.recognizer.recognizer import Recognizer, load
    from hmmrec.recognizer.spreading import spread_text
    from hmmrec.training.api import train

__all__ = [
    "HmmrecError",
    "LineError",
    "Reading",
    "Recognizer",
    "Span",
    "build_index",
    "lines_to_read",
    "load",
    "load_index",
    "read_corpus",
    "score",
    "spread_text",
    "train",
    "write_pages",
]

# Imported on first use, so that `hmmrec --help` and `hmmrec score` do not wait for Numba.
_HOMES = {
    "read_corpus": "corpus.reading",
    "score": "evaluation.scoring",
    "load_index": "keywords.index",
    "build_index": "keywords.indexing",
    "Reading": "recognizer.reading",
    "Span": "recognizer.reading",
    "Recognizer": "recognizer.recognizer",
    "load": "recognizer.recognizer",
    "lines_to_read": "recognizer.inputs",
    "spread_text": "recognizer.spreading",
    "write_pages": "export.pages",
    "train": "training.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hmmrec' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hmmrec.{_HOMES[name]}"), name)
