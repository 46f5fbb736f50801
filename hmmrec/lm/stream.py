"""Sentences as a stream of numbers, so that text is read once and can be tokenised many times."""

import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, pairwise

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import kernel
from hmmrec.lexicon.lexicon import END, RESERVED, START
from hmmrec.lexicon.tokeniser import Tokeniser
from hmmrec.lm.word_hashes import FIRST_DIGEST, WordNumbers, digested, hash_of

START_NUMBER, END_NUMBER = RESERVED.index(START), RESERVED.index(END)
_BLOCK_LETTERS = 1 << 18
_BYTES_IN_MEMORY = 1 << 24
_NEWLINE = ord("\n")


class Text:
    """Lines, read once and kept as word numbers in blocks of whole lines; on disk when they are many.

    `counts` has the words, and `sentences` is the number of lines that are not empty. Words are parted by
    `separator`, and by any control code below it.
    """

    def __init__(self, sentences: Iterable[str], separator: str = " ") -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._block_ends = [0]
        numbers, words, counts = WordNumbers(), [], np.zeros(1, np.int64)
        hashes = np.empty(0, np.int64)
        for block in chain([b"\n"], _blocks_of(sentences)):  # word 0 ends a sentence
            if len(block) > len(hashes):
                hashes, spans = np.empty(2 * len(block), np.int64), np.empty((2 * len(block), 2), np.int64)
            row, fresh = numbers.add(hashes[: _split(np.frombuffer(block, np.uint8), ord(separator), hashes, spans)])
            words += [block[start:end].decode() for start, end in spans[fresh].tolist()]
            if len(words) > len(counts):
                counts = np.pad(counts, (0, len(words)))
            np.add.at(counts, row, 1)
            self._file.write(row.data)
            self._block_ends.append(self._file.tell())
        self.sentences = int(counts[0]) - 1
        self.counts: dict[str, int] = dict(zip(words[1:], counts[1:].tolist()))

    def tokenised(self, tokeniser: Tokeniser) -> tuple[tuple[str, ...], Iterator[np.ndarray]]:
        """The tokens, and blocks of their numbers with `<s>` and `</s>` around each sentence."""
        gaps = [tokeniser.gap] if tokeniser.gap else []
        given = dict.fromkeys(chain(RESERVED, tokeniser.vocabulary, gaps))
        numbers = defaultdict(count(len(given)).__next__, zip(given, count()))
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
        for start, end in pairwise(self._block_ends):
            self._file.seek(start)
            words = np.frombuffer(self._file.read(end - start), np.int32)
            tokens = np.empty(lengths[words].sum() + len(words), np.int32)
            yield tokens[: _spell(words, first, spellings, gap, tokens)]


def _blocks_of(sentences: Iterable[str]) -> Iterator[bytes]:
    lines: list[str] = []
    letters = 0
    for line in filter(None, sentences):
        lines.append(line)
        if (letters := letters + len(line)) >= _BLOCK_LETTERS:
            yield "\n".join([*lines, ""]).encode()
            lines, letters = [], 0
    yield "\n".join([*lines, ""]).encode()


@kernel
def _split(text: np.ndarray, separator: int, hashes: np.ndarray, spans: np.ndarray) -> int:
    """The words of lines, with an empty one for each line's end."""
    found = at = 0
    while at < len(text):
        start, digest = at, FIRST_DIGEST
        while text[np.uint64(at)] > separator and text[np.uint64(at)] != _NEWLINE:
            digest = digested(digest, text[np.uint64(at)])
            at += 1
        if at > start or text[at] == _NEWLINE:
            hashes[found], spans[found, 0], spans[found, 1] = hash_of(digest), start, at
            found += 1
        at += at == start
    return found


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
