"""Writing ARPA: tabs between the fields, six decimals, and n-grams in the order of the unigrams."""

import math
from typing import IO, NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import inline, int64, kernel
from hmmrec.compiled.simd import load16, store
from hmmrec.lm.ngrams import NgramModel
from hmmrec.lm.trie import Trie
from hmmrec.lm.workshop import release

_BLOCK_BYTES = 1 << 18
_NODES_A_RELEASE = 1 << 20
_UNUSED = np.empty(0, np.int32)
_SPAN = 32  # bytes; more than a number takes
_MILLIONTHS = 1e6 / math.log(10)
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"


class _Names(NamedTuple):
    """Token t and a space are `text[first[t] : first[t + 1]]`."""

    text: np.ndarray
    first: np.ndarray


def write_arpa(model: NgramModel, file: IO[str]) -> None:
    bounds, written = model.first_of_order, [f"{token} ".encode() for token in model.tokens]
    lengths = list(map(len, written))
    names = _Names(np.frombuffer(b"".join([*written, bytes(_SPAN)]), np.uint8), offsets(lengths))
    block = np.empty(_BLOCK_BYTES + model.order * max(lengths) + 2 * _SPAN, np.uint8)
    trie = Trie(len(model.tokens), model.keys, _UNUSED, _UNUSED, model.log_probabilities, model.log_backoffs)
    file.write("\\data\\\n")
    file.writelines(f"ngram {n}={bounds[n + 1] - bounds[n]}\n" for n in range(1, model.order + 1))
    for n in range(1, model.order + 1):
        file.write(f"\n\\{n}-grams:\n")
        file.flush()
        node, tokens, released = bounds[n], np.empty(n, np.int64), bounds[n]
        while node < bounds[n + 1]:
            node, used = _format_lines(trie, names, node, bounds[n + 1], tokens, block)
            if node > released + _NODES_A_RELEASE:
                released = node
                release(model.keys, model.log_probabilities, model.log_backoffs)
            if hasattr(file, "buffer"):  # decoding and encoding again would take longer than all the rest
                file.buffer.write(block[:used].data)
            else:
                file.write(block[:used].tobytes().decode())
    file.write("\n\\end\\\n")


@kernel
def _format_lines(
    trie: Trie, names: _Names, node: int, end: int, tokens: np.ndarray, block: np.ndarray
) -> tuple[int, int]:
    """Fills the block with lines from that node on. Returns the next node and the bytes used."""
    used, child = 0, np.searchsorted(trie.keys, node * trie.size)
    while node < end and used < _BLOCK_BYTES:
        used = _put_logarithm(block, used, trie.log_probabilities[node])
        block[used] = _TAB
        used += 1
        ancestor = node
        for i in range(len(tokens) - 1, -1, -1):
            key = trie.keys[ancestor]
            ancestor = int64(np.uint64(key) // np.uint64(trie.size))
            tokens[i] = key - ancestor * trie.size
        for token in tokens:
            used = _put_name(block, used, names, token)
        first_child = child
        while child < len(trie.keys) and trie.keys[child] < (node + 1) * trie.size:
            child += 1
        if trie.log_backoffs[node] != 0 or child > first_child:
            block[used - 1] = _TAB
            used = _put_logarithm(block, used, trie.log_backoffs[node]) + 1
        block[used - 1] = _NEWLINE
        node += 1
    return node, used


@inline
def _put_name(block: np.ndarray, used: int, names: _Names, token: int) -> int:
    """Copies a fixed span at a time, so that no branch waits for a usual name's length to come from memory."""
    start, length, done = names.first[token], names.first[token + 1] - names.first[token], 0
    while done == 0 or done < length:
        store(block, used + done, load16(names.text, start + done))
        store(block, used + done + 16, load16(names.text, start + done + 16))
        done += _SPAN
    return used + length


@inline
def _put_logarithm(block: np.ndarray, used: int, natural: float) -> int:
    value = int64(min(abs(natural) * _MILLIONTHS + 0.5, 99e6 if natural < 0 else 999e6))
    block[used] = _MINUS
    used += natural < 0 and value > 0
    end = used + 8 + (value >= 10_000_000) + (value >= 100_000_000)
    digits = np.uint32(value)
    for place in range(end - 1, used - 1, -1):
        if place == end - 7:
            block[place] = _POINT
        else:
            block[place] = _ZERO + digits % np.uint32(10)
            digits = np.uint32(digits // np.uint32(10))
    return end
