"""State posteriors over all the alignments of a line, for Baum-Welch training."""

import math
from dataclasses import dataclass

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.emissions.scorer import Scorer
from hmmrec.emissions.statistics import Occupancy
from hmmrec.hmm.trellis import Line, Trellis, arriving, forward

_NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Posteriors:
    occupancy: Occupancy
    log_score: float


def posteriors(scorer: Scorer, line: Line, beam: float, moves: np.ndarray) -> Posteriors | None:
    """Adds the expected number of each state's moves to `moves`. None if the line has too few frames."""
    trellis, score = forward(scorer, line, beam, summed=True)
    if score == -math.inf:
        return None
    size = int((trellis.high - trellis.low).sum())
    out = Occupancy(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32))
    count = _backward(trellis, line, np.zeros((2, len(line.states) + 3)), out, moves)
    return Posteriors(Occupancy(*(column[:count].copy() for column in out)), score)


@kernel
def _backward(trellis: Trellis, line: Line, gamma: np.ndarray, out: Occupancy, moves: np.ndarray) -> int:
    """Hand each link's posterior back to the links that led to it, in proportion; no emission is needed again."""
    later, now = gamma[0], gamma[1]
    later[len(line.states)], count = 1, 0
    for frame in range(line.frames - 1, -1, -1):
        low, high = trellis.low[frame], trellis.high[frame]
        for link in range(low, high + 2):
            if later[link] > 0:
                scores = (
                    arriving(trellis, line, frame, link, 0),
                    arriving(trellis, line, frame, link, 1),
                    arriving(trellis, line, frame, link, 2),
                )
                top = max(scores)
                shares = np.exp(scores[0] - top), np.exp(scores[1] - top), np.exp(scores[2] - top)
                for move in range(3):
                    flow = later[link] * shares[move] / (shares[0] + shares[1] + shares[2])
                    if flow > _NEGLIGIBLE:
                        now[link - move] += flow
                        moves[line.states[link - move], move] += flow
                later[link] = 0
        for link in range(low, high):
            if now[link] > 0:
                out.frames[count], out.states[count] = line.first_frame + frame, line.states[link]
                out.weights[count] = now[link]
                count += 1
        later, now = now, later
    return count
