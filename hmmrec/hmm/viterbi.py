"""Forced alignment."""

import math
from dataclasses import dataclass

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.emissions.scorer import Scorer
from hmmrec.hmm.trellis import IMPOSSIBLE, Line, Trellis, arriving, forward


@dataclass(frozen=True)
class Path:
    links: np.ndarray  # each frame's place in the chain
    log_score: float


def best_path(scorer: Scorer, line: Line, beam: float) -> Path | None:
    """None if the line has too few frames for its chain."""
    trellis, score = forward(scorer, line, beam, summed=False)
    if score == -math.inf:
        return None
    links = np.empty(line.frames, np.int32)
    _trace_back(trellis, line, links)
    return Path(links, score)


@kernel
def _trace_back(trellis: Trellis, line: Line, links: np.ndarray) -> None:
    link = len(line.states)
    for frame in range(line.frames - 1, -1, -1):
        best, chosen = IMPOSSIBLE, 0
        for move in range(3):
            score = arriving(trellis, line, frame, link, move)
            if score > best:
                best, chosen = score, move
        link -= chosen
        links[frame] = link
