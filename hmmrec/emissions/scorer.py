"""The one question that every emission model answers: the log scores of a block of frames in a tied state.

Kernels ask through `emission`, which calls the model's own compiled function the first time that a state is needed
in a block. So only live states are scored, and alignment and search never know which model answered.
"""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hmmrec.compiled.buffers import aligned_zeros, round_up
from hmmrec.compiled.jit import callback, inline, kernel

BLOCK = 16
_STATES_AT_ONCE = 16
_FLOATS, _INTEGERS = types.CPointer(types.float32), types.CPointer(types.int32)
# score_block(weights, first, width, frames, block, state, out)
_SIGNATURE = types.void(_FLOATS, _INTEGERS, types.int64, _FLOATS, types.int64, types.int64, _FLOATS)


class Scorer(NamedTuple):
    """A model bound to some frames. `weights`, `first`, `width` and `frames` mean something to `function` only."""

    function: int
    weights: np.ndarray
    first: np.ndarray
    width: int
    frames: np.ndarray
    scores: np.ndarray  # states x BLOCK; one more row, of minus infinity, stands for no state
    scored_block: np.ndarray


class Emissions(Protocol):
    """`sharpness` is how far apart a model's scores lie, against a Gaussian one's; beams and weights follow it."""

    kind: ClassVar[str]
    sharpness: ClassVar[float]

    @property
    def states(self) -> int: ...

    def scorer(self, frames: np.ndarray) -> Scorer:
        """Bind the model to frames x dimensions."""

    def of_states(self, states: np.ndarray) -> "Emissions":
        """With one state for each of these old ones."""


def new_scorer(
    score_block: Callable[..., None], weights: np.ndarray, first: np.ndarray, width: int, frames: np.ndarray
) -> Scorer:
    scores = aligned_zeros((len(first), BLOCK))
    scores[-1] = -np.inf
    address = callback(score_block, _SIGNATURE).address
    return Scorer(
        address, weights.ravel(), first, width, frames.ravel().view(np.float32), scores, np.full(len(first), -1)
    )


def in_blocks(frames: np.ndarray) -> np.ndarray:
    """Frames x dimensions as blocks x dimensions x BLOCK, so that a vector's lanes are frames."""
    blocks = aligned_zeros((-(-len(frames) // BLOCK), frames.shape[1], BLOCK))
    _transpose_blocks(np.ascontiguousarray(frames, np.float32), blocks)
    return blocks


def all_scores(scorer: Scorer, frames: int) -> np.ndarray:
    """Frames x states, and a last column of minus infinity that stands for no state."""
    out = np.empty((round_up(frames, BLOCK), len(scorer.first)), np.float32)
    _score_all(scorer, out)
    return out[:frames]


@inline
def require(scorer: Scorer, state: int, block: int) -> None:
    """Make `scorer.scores[state]` hold this block."""
    if scorer.scored_block[state] != block:
        scorer.scored_block[state] = block
        out = scorer.scores[state]
        _call(scorer.function, scorer.weights, scorer.first, scorer.width, scorer.frames, block, np.int64(state), out)


@inline
def emission(scorer: Scorer, state: int, frame: int) -> float:
    require(scorer, state, frame // BLOCK)
    return scorer.scores[state, frame % BLOCK]


@kernel
def _transpose_blocks(frames: np.ndarray, blocks: np.ndarray) -> None:
    for frame in range(len(frames)):
        for dimension in range(frames.shape[1]):
            blocks[frame // BLOCK, dimension, frame % BLOCK] = frames[frame, dimension]


@kernel
def _score_all(scorer: Scorer, out: np.ndarray) -> None:
    """A few states at a time, for all frames: their weights then come from memory once, which costs as much as the sums."""
    states = out.shape[1]
    for start in range(0, states, _STATES_AT_ONCE):
        end = min(start + _STATES_AT_ONCE, states)
        for block in range(len(out) // BLOCK):
            for state in range(start, min(end, states - 1)):
                require(scorer, state, block)
            for lane in range(BLOCK):
                for state in range(start, end):
                    out[block * BLOCK + lane, state] = scorer.scores[state, lane]


@intrinsic
def _call(
    typing: Any, address: Any, weights: Any, first: Any, width: Any, frames: Any, block: Any, state: Any, out: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args[1:], values[1:])
        ]
        function = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], function.as_pointer()), arguments)

    return types.void(address, weights, first, types.int64, frames, types.int64, types.int64, out), generate
