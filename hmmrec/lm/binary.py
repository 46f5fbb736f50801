"""KenLM's binary models, scored through its own module."""

import math
import mmap
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import UNKNOWN
from hmmrec.lm.arpa.reading import KENLM_MAGIC, token_name


def is_binary(path: Path) -> bool:
    if not path.is_file():  # a pipe cannot be read twice
        return False
    with path.open("rb") as file:
        return file.read(len(KENLM_MAGIC)) == KENLM_MAGIC


class BinaryModel:
    def __init__(self, path: Path, normalise: Callable[[str], str] = str) -> None:
        try:
            import kenlm
        except ImportError as error:
            remedy = "in hmmrec's clone, run: recipes/install_kenlm.sh"
            raise HmmrecError(f"{path}: a binary KenLM model needs the kenlm module; {remedy}") from error
        try:
            self._model = kenlm.Model(os.fspath(path))
        except (OSError, UnicodeError) as error:
            raise HmmrecError(f"{path}: KenLM cannot load it: {' '.join(str(error).split())}") from error
        likeliest_last = sorted(_stored_tokens(path), key=self._unigram)
        self._written = {token_name(token, normalise): token for token in likeliest_last}

    @property
    def order(self) -> int:
        return int(self._model.order)

    def unigrams(self) -> dict[str, float]:
        return {name: 10 ** self._unigram(token) for name, token in self._written.items()}

    def token_scores(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        lines = (" ".join(self._written.get(token, UNKNOWN) for token in sentence) for sentence in sentences)
        return math.log(10) * np.array([score for line in lines for score, *_ in self._model.full_scores(line)])

    def _unigram(self, token: str) -> float:
        return self._model.score(token, bos=False, eos=False)


def _stored_tokens(path: Path) -> list[str]:
    """The module does not list them. They end the file, `<unk>` first, with a zero byte after each."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if (start := content.rfind(f"{UNKNOWN}\0".encode())) < 0:
            raise HmmrecError(f"{path}: it was built without its vocabulary; build it again without -v")
        return content[start:-1].decode(errors="replace").split("\0")
