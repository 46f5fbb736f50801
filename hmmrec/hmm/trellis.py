"""The pruned forward pass over a transcript's chain, which Viterbi alignment and forward-backward share.

    alpha[t, j] = emission(j, t) + combine over moves m in (LOOP, NEXT, SKIP) of alpha[t - 1, j - m] + a[j - m, m]

`combine` is the maximum or the log of the sum. Only a band of links within the beam is kept for each frame.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import float32, inline, kernel
from hmmrec.emissions.scorer import Scorer, emission
from hmmrec.hmm.topology import LOOP, NEXT, SKIP

IMPOSSIBLE = float32(-np.inf)
_USUAL_BAND = 256


class Line(NamedTuple):
    """One chain, and where its frames lie among the scorer's."""

    states: np.ndarray
    transitions: np.ndarray  # for each tied state
    first_frame: int
    frames: int


class Trellis(NamedTuple):
    """Frame t holds links `low[t]` to `high[t]`, at `alpha[base[t] + link]`, less the best score `top[t]`."""

    alpha: np.ndarray
    low: np.ndarray
    high: np.ndarray
    base: np.ndarray
    top: np.ndarray


def forward(scorer: Scorer, line: Line, beam: float, summed: bool) -> tuple[Trellis, float]:
    """The trellis and the line's log score. A beam that loses the end is retried wider, and then dropped."""
    for width in (beam, 4 * beam, math.inf):
        for band in (_USUAL_BAND, len(line.states)):
            low, high, base = np.empty((3, line.frames), np.int64)
            alpha = np.empty(line.frames * band + len(line.states), np.float32)
            trellis = Trellis(alpha, low, high, base, np.empty(line.frames, np.float32))
            if not math.isnan(score := _forward(scorer, line, float32(width), summed, trellis)):
                break
        if score > -math.inf:
            break
    return trellis, score


@inline
def arriving(trellis: Trellis, line: Line, frame: int, link: int, move: int) -> float:
    """The score of coming to `link` by `move`, just after `frame`."""
    source = link - move
    if source < trellis.low[frame] or source >= trellis.high[frame]:
        return IMPOSSIBLE
    return trellis.alpha[trellis.base[frame] + source] + line.transitions[line.states[source], move]


@inline
def _combine(a: float, b: float, c: float, summed: bool) -> float:
    best = max(a, b, c)
    if summed and best > IMPOSSIBLE:
        return best + np.log(np.exp(a - best) + np.exp(b - best) + np.exp(c - best))
    return best


@kernel
def _forward(scorer: Scorer, line: Line, beam: float, summed: bool, trellis: Trellis) -> float:
    """NaN if `alpha` is too small."""
    alpha, links = trellis.alpha, len(line.states)
    low, high, base, used = 0, 1, 0, 1
    alpha[0], trellis.low[0], trellis.high[0], trellis.base[0] = 0, low, high, base
    trellis.top[0] = emission(scorer, line.states[0], line.first_frame)
    score = np.float64(trellis.top[0])
    for frame in range(1, line.frames):
        end = min(high + 2, links)
        if used + end - low > len(alpha):
            return np.nan
        before, base = base, used - low
        top = stepping = skipping = skipping_later = IMPOSSIBLE
        for link in range(low, end):
            state, previous = line.states[link], alpha[before + link] if link < high else IMPOSSIBLE
            moves = line.transitions[state]
            value = _combine(previous + moves[LOOP], stepping, skipping, summed)
            stepping, skipping, skipping_later = previous + moves[NEXT], skipping_later, previous + moves[SKIP]
            if value > -beam:
                value += emission(scorer, state, line.first_frame + frame)
            else:
                value = IMPOSSIBLE
            alpha[base + link], top = value, max(top, value)
        if top == IMPOSSIBLE:
            return -np.inf
        for link in range(low, end):
            alpha[base + link] -= top
        used, high = base + end, end
        while not alpha[base + low] > -beam:
            low += 1
        while not alpha[base + high - 1] > -beam:
            high -= 1
        trellis.low[frame], trellis.high[frame], trellis.base[frame], trellis.top[frame] = low, high, base, top
        score += top
    last = line.frames - 1
    leaving = arriving(trellis, line, last, links, NEXT), arriving(trellis, line, last, links, SKIP)
    return score + _combine(IMPOSSIBLE, leaving[0], leaving[1], summed)
