"""Reading with a seq2seq model: the Transformer proposes sentences, and the HMM aligns and weighs each."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hmmrec.errors import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lattice.lattice import Lattice, UnitLattice
from hmmrec.lattice.paths import best_path
from hmmrec.lattice.union import in_parallel
from hmmrec.lexicon.lexicon import escape
from hmmrec.model.record import Model
from hmmrec.search.decoder import Hypothesis, SearchOptions
from hmmrec.text.units import MARGIN, SPACE

_UNALIGNED = -1e4  # for each frame: far below what any path scores


class Candidate(NamedTuple):
    """One path of units. Its `lm` is the n-grams'; `translated` has the Transformer's score of each arc."""

    path: Lattice
    translated: np.ndarray
    proposed: bool  # by the Transformer, not only by the HMM


def candidates(
    model: Model, visual: VisualModel, inputs: np.ndarray, frames: np.ndarray, count: int, others: Sequence[list[int]]
) -> list[Candidate]:
    assert model.translator is not None
    found = []
    for rank, (sentence, scores) in enumerate(model.translator.best(inputs, count, others)):
        units = np.full(max(2 * len(sentence) + 1, 2), SPACE, np.int32)
        units[1::2], units[[0, -1]] = np.add(sentence or [0], SPACE), MARGIN
        tokens = [escape(model.inventory.units[SPACE + token].letter) for token in sentence]
        lm, translated, scored = np.zeros(len(units)), np.zeros(len(units)), np.r_[1 : len(units) - 1 : 2, -1]
        lm[scored], translated[scored] = model.language.ngrams.token_scores([tokens]), scores
        bounds, log_score = _aligned(visual, frames, units)
        nodes, shares = np.arange(len(bounds), dtype=np.int32), np.diff(bounds) / len(frames)
        path = Lattice(bounds, nodes[:-1], nodes[1:], units, np.ones_like(units), log_score * shares, lm)
        found.append(Candidate(path, translated, rank < count))
    return found


def combined(found: Sequence[Candidate], options: SearchOptions) -> Hypothesis:
    """A sentence scores  (1 - w) * Transformer + w * (visual / lm_scale + n-grams) - insertion_penalty * units."""
    weight = options.hmm_weight
    arcs = in_parallel(
        [
            path._replace(visual=weight * path.visual, lm=weight * path.lm + (1 - weight) * translated)
            for path, translated, proposed in found
            if proposed or weight
        ]
    )
    path = best_path(arcs, scores := arcs.scores(options.lm_scale, options.insertion_penalty))
    no_halves = np.zeros((len(scores), 2), np.int32)  # only discriminative training asks for them
    return Hypothesis(UnitLattice(arcs, no_halves, arcs.frames[arcs.source]), path, float(scores[path].sum()))


def _aligned(visual: VisualModel, frames: np.ndarray, units: np.ndarray) -> tuple[np.ndarray, float]:
    """Where each unit starts and the last ends. A sentence that is too long for the HMM is spread evenly."""
    with suppress(LineError):
        alignment = align_units(visual, frames, units)
        return np.searchsorted(alignment.places, np.arange(len(units) + 1)).astype(np.int32), alignment.log_score
    return np.linspace(0, len(frames), len(units) + 1).astype(np.int32), _UNALIGNED * len(frames)
