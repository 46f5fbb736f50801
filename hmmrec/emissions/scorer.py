"""The one question that every emission model answers: the log scores of a block of frames in a tied state.

Kernels ask through `emission`, which calls the model's own compiled function the first time that a state is needed
at a frame, for the block that starts there. So only live states are scored, and alignment and search never know which
model answered.
"""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hmmrec.compiled.buffers import aligned_zeros, round_up
from hmmrec.compiled.jit import callback, inline, kernel

BLOCK = 16
_STATES_AT_ONCE = 16
_FLOATS, _INTEGERS = types.CPointer(types.float32), types.CPointer(types.int32)
# score_block(weights, first, width, frames, length, start, state, out)
_SIGNATURE = types.void(_FLOATS, _INTEGERS, types.int64, _FLOATS, types.int64, types.int64, types.int64, _FLOATS)


class Scorer(NamedTuple):
    """A model bound to some frames. `weights`, `first`, `width`, `frames` and `length` are for `function` only."""

    function: int
    weights: np.ndarray
    first: np.ndarray
    width: int
    frames: np.ndarray
    length: int
    scores: np.ndarray  # states x BLOCK; one more row, of minus infinity, stands for no state
    starts: np.ndarray  # the first frame of each state's block


class Emissions(Protocol):
    """`sharpness` is how far apart a model's scores lie, against a Gaussian one's; beams and weights follow it."""

    kind: ClassVar[str]
    sharpness: ClassVar[float]

    @property
    def states(self) -> int: ...

    def scorer(self, frames: np.ndarray) -> Scorer:
        """Bind the model to frames x dimensions."""

    def of_states(self, states: np.ndarray) -> Emissions:
        """With one state for each of these old ones."""


def new_scorer(
    function: Callable[..., None], weights: np.ndarray, first: np.ndarray, width: int, frames: np.ndarray
) -> Scorer:
    scores = aligned_zeros((len(first), BLOCK))
    scores[-1] = -np.inf
    address = callback(function, _SIGNATURE).address
    flat, starts = frames.ravel().view(np.float32), np.full(len(first), -BLOCK)
    return Scorer(address, weights.ravel(), first, width, flat, frames.shape[-1], scores, starts)


def by_dimension(frames: np.ndarray) -> np.ndarray:
    """Transposed, so that a vector's lanes are frames, and with room for a block that starts at the last."""
    # An odd number of blocks keeps the rows from competing for one set of the cache.
    rows = aligned_zeros((frames.shape[1], BLOCK * (len(frames) // BLOCK + 2 | 1)))
    _transpose(np.ascontiguousarray(frames, np.float32), rows)
    return rows


def all_scores(scorer: Scorer, frames: int) -> np.ndarray:
    """Frames x states, and a last column of minus infinity that stands for no state."""
    out = np.empty((round_up(frames, BLOCK), len(scorer.first)), np.float32)
    _score_all(scorer, out)
    return out[:frames]


@inline
def score_block(scorer: Scorer, state: int, start: int) -> None:
    """Make `scorer.scores[state]` hold the block that starts at that frame."""
    scorer.starts[state] = start
    bound = scorer.weights, scorer.first, scorer.width, scorer.frames, scorer.length
    _call(scorer.function, bound + (np.int64(start), np.int64(state), scorer.scores[state]))  # noqa: RUF005


@inline
def emission(scorer: Scorer, state: int, frame: int) -> float:
    if not 0 <= frame - scorer.starts[state] < BLOCK:
        score_block(scorer, state, frame)
    return scorer.scores[state, np.uint64(frame - scorer.starts[state])]


@kernel
def _transpose(frames: np.ndarray, rows: np.ndarray) -> None:
    for start in range(0, len(frames), BLOCK):
        block = frames[start : start + BLOCK]
        for dimension in range(frames.shape[1]):
            row = rows[dimension, start:]
            for lane in range(len(block)):
                row[lane] = block[lane, dimension]


@kernel
def _score_all(scorer: Scorer, out: np.ndarray) -> None:
    """A few states at a time, for all frames. Their weights then come from memory once, and not for each block."""
    states = out.shape[1]
    for first in range(0, states, _STATES_AT_ONCE):
        scores = scorer.scores[first : first + _STATES_AT_ONCE]
        for start in range(0, len(out), BLOCK):
            for state in range(first, min(first + _STATES_AT_ONCE, states - 1)):
                score_block(scorer, state, start)
            for lane in range(BLOCK):
                row = out[start + lane, first:]
                for state in range(len(scores)):
                    row[state] = scores[state, lane]


@intrinsic
def _call(typing: Any, address: Any, arguments: Any) -> Any:
    """Arrays are passed as pointers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        passed = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(arguments, cgutils.unpack_tuple(builder, values[1]))
        ]
        function = ir.FunctionType(ir.VoidType(), [argument.type for argument in passed])
        builder.call(builder.inttoptr(values[0], function.as_pointer()), passed)

    return types.void(address, arguments), generate
