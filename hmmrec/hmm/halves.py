"""The distinct heads and tails of all units in all contexts, laid out as vectors for the search."""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import aligned_zeros
from hmmrec.hmm.topology import LOOP, MAX_HALF, NEXT, SKIP
from hmmrec.hmm.visual_model import VisualModel

STAY, STEP_IN, SKIP_IN, LEAVE = range(4)


class Halves(NamedTuple):
    head: np.ndarray  # [unit before, unit]
    tail: np.ndarray  # [unit, unit after]
    unit: np.ndarray  # whose half it is
    is_tail: np.ndarray
    length: np.ndarray
    states: np.ndarray  # halves x MAX_HALF, padded with the scorer's row for no state
    moves: np.ndarray  # halves x (STAY, STEP_IN, SKIP_IN, LEAVE) x MAX_HALF log probabilities


def build_halves(model: VisualModel) -> Halves:
    topology, none = model.topology, model.emissions.states
    units = len(topology.lengths)
    tables, found, count = np.empty((2, units, units), np.int32), [], 0
    for unit in range(units):
        slots = np.arange(*topology.first_slot[unit : unit + 2])
        states = model.tree.states_of(np.tile(slots, units), np.arange(units).repeat(len(slots))).reshape(units, -1)
        for side, part in enumerate(np.split(states, [topology.heads[unit]], axis=1)):
            distinct: dict[tuple[int, ...], int] = {}
            tables[side, unit] = [distinct.setdefault(tuple(row), count + len(distinct)) for row in part.tolist()]
            found += [(unit, side, len(row), *row, *[none] * (MAX_HALF - len(row))) for row in distinct]
            count += len(distinct)
    rows = np.array(found, np.int32)
    unit_of, is_tail, length, states = *rows[:, :3].T.copy(), rows[:, 3:].copy()
    return Halves(tables[0].T.copy(), tables[1], unit_of, is_tail, length, states, _moves(model, states, length))


def _moves(model: VisualModel, states: np.ndarray, length: np.ndarray) -> np.ndarray:
    leaving = np.vstack([model.log_transitions, np.full(3, -np.inf)])[states]
    moves = aligned_zeros((len(states), 4, MAX_HALF))
    moves[:] = -np.inf
    moves[:, STAY] = leaving[..., LOOP]
    moves[:, STEP_IN, 1:], moves[:, SKIP_IN, 2:] = leaving[:, :-1, NEXT], leaving[:, :-2, SKIP]
    for move in (NEXT, SKIP):
        last = np.arange(MAX_HALF) == (length - move)[:, None]
        moves[:, LEAVE][last] = leaving[..., move][last]
    return moves
