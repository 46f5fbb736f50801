"""Viterbi alignment within the segments of a lattice: halves whose first and last frames are already known."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled import simd
from hmmrec.compiled.buffers import aligned_zeros, offsets
from hmmrec.compiled.jit import float32, inline, kernel
from hmmrec.emissions.scorer import BLOCK, Scorer, score_block
from hmmrec.hmm.halves import LEAVE, SKIP_IN, STAY, STEP_IN, Halves
from hmmrec.hmm.topology import MAX_HALF

_KEPT_BLOCKS = 4


class Segments(NamedTuple):
    """`half[i]` lasts from the frame `start[i]` to just before `end[i]`. They are fastest in the order of `start`."""

    half: np.ndarray
    start: np.ndarray
    end: np.ndarray


class AlignedSegments(NamedTuple):
    scores: np.ndarray  # 0 for a segment that lasts no time
    first: np.ndarray  # where each segment's frames start in `states`
    states: np.ndarray


class _Scratch(NamedTuple):
    """Segments overlap, so they go back and forth between blocks, and the scorer's own cache holds only one."""

    emissions: np.ndarray  # _KEPT_BLOCKS x states x BLOCK
    blocks: np.ndarray  # which one each of those rows holds
    alpha: np.ndarray  # a segment's frames x MAX_HALF


def align_segments(scorer: Scorer, halves: Halves, segments: Segments) -> AlignedSegments:
    durations = segments.end - segments.start
    found = AlignedSegments(np.zeros(len(durations)), offsets(durations), np.empty(durations.sum(), np.int32))
    emissions = aligned_zeros((_KEPT_BLOCKS, *scorer.scores.shape))
    emissions[:, -1] = -np.inf
    scratch = _Scratch(emissions, np.full(emissions.shape[:2], -1), aligned_zeros((int(durations.max()), MAX_HALF)))
    _align(scorer, halves, segments, scratch, found)
    return found


@kernel
def _align(scorer: Scorer, halves: Halves, segments: Segments, scratch: _Scratch, found: AlignedSegments) -> None:
    for index in range(len(segments.half)):
        half, start, end = segments.half[index], segments.start[index], segments.end[index]
        if start < end:
            _forward(scorer, halves, half, start, end, scratch)
            states = found.states[found.first[index] : found.first[index + 1]]
            found.scores[index] = _trace_back(halves, half, scratch.alpha, states)


@inline
def _forward(scorer: Scorer, halves: Halves, half: int, start: int, end: int, scratch: _Scratch) -> None:
    scratch.alpha[0] = -np.inf
    scratch.alpha[0, 0] = 0
    best, states = simd.load8(scratch.alpha, 0), simd.load8(halves.states, half * MAX_HALF)
    for frame in range(start, end):
        block = frame // BLOCK
        if frame == start or frame % BLOCK == 0:
            for position in range(halves.length[half]):
                _keep(scorer, halves.states[half, position], block, scratch)
        if frame > start:
            scores, best = best, simd.add(best, simd.load8(halves.moves, (4 * half + STAY) * MAX_HALF))
            for move in (STEP_IN, SKIP_IN):
                scores = simd.shift(scores)
                best = simd.maximum(simd.add(scores, simd.load8(halves.moves, (4 * half + move) * MAX_HALF)), best)
        best = simd.add(best, simd.gather(scratch.emissions[block % _KEPT_BLOCKS], states, BLOCK, frame % BLOCK))
        simd.store(scratch.alpha, (frame - start) * MAX_HALF, best)


@inline
def _keep(scorer: Scorer, state: int, block: int, scratch: _Scratch) -> None:
    slot = block % _KEPT_BLOCKS
    if scratch.blocks[slot, state] != block:
        scratch.blocks[slot, state] = block
        score_block(scorer, state, block * BLOCK)
        simd.store(scratch.emissions[slot], state * BLOCK, simd.load16(scorer.scores, state * BLOCK))


@inline
def _trace_back(halves: Halves, half: int, alpha: np.ndarray, states: np.ndarray) -> float:
    """Fill `states` with the best path's, and return its score."""
    total, position = float32(-np.inf), 0
    for last in range(halves.length[half]):
        leaving = alpha[len(states) - 1, last] + halves.moves[half, LEAVE, last]
        total, position = (leaving, last) if leaving > total else (total, position)
    for frame in range(len(states) - 1, 0, -1):
        states[frame], best, chosen = halves.states[half, position], float32(-np.inf), 0
        for move in range(min(position, SKIP_IN) + 1):
            arriving = alpha[frame - 1, position - move] + halves.moves[half, move, position]
            best, chosen = (arriving, move) if arriving > best else (best, chosen)
        position -= chosen
    states[0] = halves.states[half, 0]
    return total
