"""hmmrec: handwriting and sign language recognition with hidden Markov models."""

from hmmrec.errors import HmmrecError, LineError
from hmmrec.version import __version__ as __version__
lazy from hmmrec.corpus.reading import read_corpus
lazy from hmmrec.evaluation.scoring import score
lazy from hmmrec.export.pages import write_pages
lazy from hmmrec.keywords.index import load_index
lazy from hmmrec.keywords.indexing import build_index
lazy from hmmrec.recognizer.inputs import lines_to_read
lazy from hmmrec.recognizer.reading import Reading, Span
lazy from hmmrec.recognizer.recognizer import Recognizer, load
lazy from hmmrec.recognizer.spreading import spread_text
lazy from hmmrec.training.api import train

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
