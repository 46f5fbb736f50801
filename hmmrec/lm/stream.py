"""Sentences as a stream of numbers, so that text is read once and can be tokenised many times."""

import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import kernel
from hmmrec.lexicon.lexicon import END, RESERVED, START
from hmmrec.lexicon.tokeniser import Tokeniser

START_NUMBER, END_NUMBER = RESERVED.index(START), RESERVED.index(END)
_BREAK = "\n"  # word 0, which ends a sentence
_BLOCK_WORDS = 1 << 16
_BYTES_IN_MEMORY = 1 << 24


class WordStream:
    """Sentences of words, kept as word numbers in blocks of whole sentences; on disk when they are many."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._block_ends = [0]
        numbers = defaultdict(count(1).__next__, {_BREAK: 0})
        counts = np.zeros(1, np.int64)
        for words in _blocks_of(sentences):
            block = np.fromiter(map(numbers.__getitem__, words), np.int32, len(words))
            if len(numbers) > len(counts):
                counts = np.pad(counts, (0, len(numbers)))
            np.add.at(counts, block, 1)
            self._file.write(block.data)
            self._block_ends.append(self._file.tell())
        self.sentences = int(counts[0])
        self.counts: dict[str, int] = dict(zip(list(numbers)[1:], counts[1:].tolist()))

    def tokenised(self, tokeniser: Tokeniser) -> tuple[tuple[str, ...], Iterator[np.ndarray]]:
        """The tokens, and blocks of their numbers with `<s>` and `</s>` around each sentence."""
        gaps = [tokeniser.gap] if tokeniser.gap else []
        numbers = defaultdict(count().__next__)  # type: ignore[var-annotated]
        for token in chain(RESERVED, tokeniser.vocabulary, gaps):
            numbers[token]
        lengths: list[int] = [0]
        pieces: list[str] = []
        for tokens in map(tokeniser.tokens_of, self.counts):
            cut = START in tokens or END in tokens
            lengths.append(0 if cut else len(tokens))
            pieces += () if cut else tokens
        spellings = np.fromiter(map(numbers.__getitem__, pieces), np.int32, len(pieces))
        return tuple(numbers), self._spelled(np.array(lengths), spellings, numbers[gaps[0]] if gaps else -1)

    def _spelled(self, lengths: np.ndarray, spellings: np.ndarray, gap: int) -> Iterator[np.ndarray]:
        first = offsets(lengths)
        for start, end in zip(self._block_ends, self._block_ends[1:]):
            self._file.seek(start)
            words = np.frombuffer(self._file.read(end - start), np.int32)
            tokens = np.empty(lengths[words].sum() + len(words), np.int32)
            yield tokens[: _spell(words, first, spellings, gap, tokens)]


def _blocks_of(sentences: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    words: list[str] = []
    for sentence in filter(None, sentences):
        words += sentence
        words.append(_BREAK)
        if len(words) >= _BLOCK_WORDS:
            yield words
            words = []
    yield words


@kernel
def _spell(words: np.ndarray, first: np.ndarray, spellings: np.ndarray, gap: int, tokens: np.ndarray) -> int:
    used, inside = 0, False
    for word in words:
        spelled = first[word] < first[word + 1]
        between = (gap if inside else START_NUMBER) if spelled else (END_NUMBER if inside else -1)
        if between >= 0:
            tokens[used] = between
            used += 1
        for piece in range(first[word], first[word + 1]):
            tokens[used] = spellings[piece]
            used += 1
        inside = spelled
    return used
