"""ARPA files: read as SRILM, IRSTLM and KenLM write them, and written strictly."""

from hmmrec.lm.arpa.reading import read_arpa
from hmmrec.lm.arpa.writing import write_arpa

__all__ = ["read_arpa", "write_arpa"]
