"""Mixtures of Bernoulli prototypes over binary frames, and their scoring."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.buffers import aligned_zeros, offsets
from hmmrec.compiled.jit import inline, kernel
from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.scorer import BLOCK, Scorer, new_scorer

_LANES = 16


@dataclass(frozen=True)
class BernoulliMixtures(Mixtures):
    """`means` are the prototypes: each pixel's probability of ink."""

    kind = "bernoulli"
    powers = 1
    sharpness = 2.5

    def _natural_parts(self) -> tuple[np.ndarray, ...]:
        paper = np.log1p(-self.means)
        return np.log(self.priors) + paper.sum(1, float), np.log(self.means) - paper

    @cached_property
    def _groups(self) -> tuple[np.ndarray, np.ndarray]:
        """Each state's first group, and the weights as groups x (constant, pixels, zeros) x 16 components."""
        first = offsets(-(-np.diff(self.first) // _LANES)).astype(np.int32)
        table = aligned_zeros((int(first[-1]), self.dimensions + 2, _LANES))
        table[:, 0] = -1e30
        state = self.state_of
        rank = np.arange(len(state)) - self.first[state]
        table[first[state] + rank // _LANES, :-1, rank % _LANES] = self.natural_weights[:, : self.dimensions + 1]
        return first, table

    def scorer(self, frames: np.ndarray) -> Scorer:
        first, table = self._groups
        padded = len(frames) + BLOCK
        lists = np.empty(padded + 2 + np.count_nonzero(frames) + 3 * len(frames), np.int32)
        _list_ink(np.ascontiguousarray(frames, np.uint8), padded, lists)
        return new_scorer(_score_block, table, first, table[0].size, lists)


@kernel
def _list_ink(frames: np.ndarray, padded: int, lists: np.ndarray) -> None:
    """Where each frame's list starts; then the lists: the table offsets of its inked pixels, in whole fours."""
    end = padded + 1
    for frame in range(padded):
        lists[frame] = end
        if frame < len(frames):
            for pixel in range(frames.shape[1]):
                lists[end] = (pixel + 1) * _LANES
                end += frames[frame, pixel] != 0
            while (end - lists[frame]) % 4:
                lists[end] = (frames.shape[1] + 1) * _LANES
                end += 1
    lists[padded] = end


def _score_block(table: Any, first: Any, group_size: int, lists: Any, _: int, frame: int, state: int, out: Any) -> None:
    """A lane is a component. Paper adds nothing to a score, so only the inked pixels' rows are read."""
    for lane in range(BLOCK):
        start, end = _integer(lists, frame + lane), _integer(lists, frame + lane + 1)
        best, total = simd.fill16(-1e30), simd.fill16(0)
        for group in range(first[state] * group_size, first[state + 1] * group_size, group_size):
            a = simd.load16(table, group)
            b = c = d = simd.fill16(0)
            for i in range(start, end, 4):
                a = simd.add(a, simd.load16(table, group + _integer(lists, i)))
                b = simd.add(b, simd.load16(table, group + _integer(lists, i + 1)))
                c = simd.add(c, simd.load16(table, group + _integer(lists, i + 2)))
                d = simd.add(d, simd.load16(table, group + _integer(lists, i + 3)))
            scores = simd.add(simd.add(a, b), simd.add(c, d))
            top = simd.maximum(best, simd.largest(scores))
            fresh = simd.exp(simd.subtract(scores, top))
            best, total = top, simd.multiply_add(total, simd.exp(simd.subtract(best, top)), fresh)
        out[lane] = simd.largest(best) + np.log(simd.total(total))


@inline
def _integer(floats: Any, index: int) -> Any:
    return np.float32(floats[index]).view(np.int32)
