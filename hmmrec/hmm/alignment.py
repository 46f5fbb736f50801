"""Aligning one line with its units."""

from dataclasses import dataclass

import numpy as np

from hmmrec.errors import LineError
from hmmrec.hmm.chains import build_chains
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.trellis import Line
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.hmm.viterbi import best_path

_BEAM = 300.0


@dataclass(frozen=True)
class Alignment:
    """For each frame: its tied state, and the index of its unit."""

    states: np.ndarray
    places: np.ndarray
    log_score: float


def check_length(frames: int, units: np.ndarray, topology: Topology) -> None:
    if frames < (needed := topology.fewest_frames(units)):
        raise LineError(f"the line is too short for its text: it has {frames} frames and needs {needed}")


def align_units(model: VisualModel, frames: np.ndarray, units: np.ndarray) -> Alignment:
    """`units` starts and ends with a margin."""
    check_length(len(frames), units, model.topology)
    chains = build_chains(model.topology, [units])
    states = model.states_of(chains)
    path = best_path(
        model.emissions.scorer(frames),
        Line(states, model.log_transitions, 0, len(frames)),
        _BEAM * model.emissions.sharpness,
    )
    if path is None:
        raise LineError("the line cannot be aligned with its text")
    return Alignment(states[path.links], chains.places[path.links], path.log_score)
