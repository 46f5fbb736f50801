"""Visual look-ahead: how well the rest of a line could score from each state of each half.

It is a backward Viterbi pass over a loop of all units, with no contexts and one cost for every letter. The search
prunes by a path's score plus its prospect, and so drops a path a letter or two before its own score would show it bad.
"""

from typing import NamedTuple

import numpy as np

from hmmrec.compiled.buffers import offsets
from hmmrec.compiled.jit import float32, kernel
from hmmrec.hmm.halves import LEAVE, SKIP_IN, STAY, STEP_IN, Halves
from hmmrec.hmm.topology import MAX_HALF

_IMPOSSIBLE = float32(-np.inf)


class Loop(NamedTuple):
    """The states of all halves, end to end. A *door* leads into a set of halves: first come those into the heads
    of each letter, then those into the tails of each unit, and the last leads into any head.
    """

    letters: int
    first: np.ndarray  # of each half
    door_in: np.ndarray
    door_out: np.ndarray
    states: np.ndarray
    moves: np.ndarray  # (STAY, STEP_IN, SKIP_IN) x states: toward the same state, the next and the one after
    leaving: np.ndarray  # halves x (from the last state, from the one before)


class Prospects(NamedTuple):
    """Each row holds up to a constant of its own."""

    emissions: np.ndarray  # frames x tied states, and a column of minus infinity
    after: np.ndarray  # frames x the loop's states: the best score of the frames that follow
    doors: np.ndarray  # frames x doors: the best emission and prospect behind each


def build_loop(halves: Halves, letter_of_unit: np.ndarray) -> Loop:
    used, letters = np.arange(MAX_HALF) < halves.length[:, None], letter_of_unit.max() + 1
    arriving = np.pad(np.where(used[:, None], halves.moves, -np.inf), ((0, 0), (0, 0), (0, 2)), constant_values=-np.inf)
    moves = [arriving[:, move, move : move + MAX_HALF][used] for move in (STAY, STEP_IN, SKIP_IN)]
    last = np.column_stack([halves.length - 1, halves.length - 2])
    leaving = np.where(last >= 0, np.take_along_axis(halves.moves[:, LEAVE], last, 1), -np.inf)
    tails, any_head = letters + halves.unit, np.full(len(halves.unit), letters + len(letter_of_unit))
    doors = np.where(halves.is_tail, [tails, any_head], [letter_of_unit[halves.unit], tails])
    first, door_in, door_out = (row.astype(np.uint32) for row in (offsets(halves.length), *doors))
    states = halves.states[used].astype(np.uint32)
    return Loop(int(letters), first, door_in, door_out, states, np.array(moves, np.float32), leaving.astype(np.float32))


def prospects_of(loop: Loop, emissions: np.ndarray, letter_score: float) -> Prospects:
    after = np.empty((len(emissions), len(loop.states) + MAX_HALF), np.float32)
    after[-1] = after[:, -MAX_HALF:] = 0
    found = Prospects(emissions, after, np.empty((len(emissions), loop.door_out.max() + 1), np.float32))
    _look_back(loop, float32(letter_score), found, np.zeros(after.shape[1], np.float32))
    return found


@kernel
def _look_back(loop: Loop, letter_score: float, found: Prospects, whole: np.ndarray) -> None:
    heads, stay, step, skip = found.doors.shape[1] - 1, loop.moves[STAY], loop.moves[STEP_IN], loop.moves[SKIP_IN]
    for frame in range(len(found.after) - 1, -1, -1):
        emissions, later, doors = found.emissions[frame], found.after[frame], found.doors[frame]
        for place in range(len(loop.states)):
            whole[place] = emissions[loop.states[place]] + later[place]
        doors[:] = _IMPOSSIBLE
        for half in range(len(loop.door_in)):
            doors[loop.door_in[half]] = max(doors[loop.door_in[half]], whole[loop.first[half]])
        for letter in range(loop.letters):
            doors[heads] = max(doors[heads], doors[letter])
        if frame == 0:
            return
        now, top = found.after[frame - 1], doors[heads]
        for place in range(len(loop.states)):
            now[place] = (
                max(whole[place] + stay[place], whole[place + 1] + step[place], whole[place + 2] + skip[place]) - top
            )
        for half in range(len(loop.door_out)):
            door, last = loop.door_out[half], loop.first[half + 1] - np.uint32(1)
            onward = doors[door] - top + (letter_score if door != heads else float32(0))
            now[last] = max(now[last], onward + loop.leaving[half, 0])
            if last > loop.first[half]:
                now[last - np.uint32(1)] = max(now[last - np.uint32(1)], onward + loop.leaving[half, 1])
