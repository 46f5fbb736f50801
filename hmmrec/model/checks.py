"""Whether a loaded model's parts fit together. Kernels check no index, so this stands between them and a bad file."""

from dataclasses import fields
from typing import Any, get_args

import numpy as np

from hmmrec.emissions.mixtures import Mixtures
from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.lines import LineFrontEnd
from hmmrec.features.sequences import SequenceFrontEnd
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.hmm.tree import LEAF
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lexicon.lexicon import RESERVED
from hmmrec.lm.language import LanguageUnit
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.calibration import CUES, Calibration
from hmmrec.model.record import Model
from hmmrec.text.joining import FORM_NAMES
from hmmrec.text.units import SPACE, Inventory


def check_model(model: Model) -> None:
    """Raises ValueError, naming the part."""
    visual, dimensions = model.visual, _output_dimensions(model)
    _require(_inventory_is_sound(model.inventory), "its units")
    _require(_tying_is_sound(visual, len(model.inventory)), "its topology and tree")
    if isinstance(visual.emissions, ScaledPosteriors):
        _require(_priors_are_sound(visual.emissions, visual.tree.states, dimensions), "its priors")
    for mixtures in (visual.emissions, model.adapted):
        if isinstance(mixtures, Mixtures):
            _require(_mixtures_are_sound(mixtures, visual.tree.states, dimensions), "its mixtures")
    _require(_calibration_is_sound(model.calibration), "its confidences")
    language = model.language
    for lm in filter(None, (language.ngrams, language.spelling)):
        _require(language.unit in get_args(LanguageUnit) and _lm_is_sound(lm), "its n-grams")


def _require(sound: bool, part: str) -> None:
    if not sound:
        raise ValueError(f"{part} do not fit the rest")


def _output_dimensions(model: Model) -> int:
    front_end = model.front_end
    _require(_front_end_is_sound(front_end), "its front end's numbers")
    dimensions = front_end.inputs(front_end.blank).shape[1]
    for stored in filter(None, (model.network, model.video, model.translator)):
        stored.prepare()
    if translator := model.translator:
        ends = front_end.windows(front_end.blank).shape[1], len(model.inventory) - SPACE
        _require(model.inventory.signs and (translator.inputs, translator.tokens) == ends, "its Transformer's ends")
    if network := model.network:
        _require(network.inputs == dimensions and network.output in ("bottleneck", "posteriors"), "its network's ends")
        dimensions = network.outputs
    for projection in front_end.projections:
        shape = (dimensions * len(projection.offsets), len(projection.bias))
        whole = all(isinstance(offset, int) for offset in projection.offsets)
        _require(
            whole and projection.matrix.shape == shape and bool(np.isfinite(projection.matrix).all()),
            "its feature options",
        )
        dimensions = shape[1]
    return dimensions


def _front_end_is_sound(front_end: FrontEnd[Any]) -> bool:
    if isinstance(front_end, LineFrontEnd):
        return 0 < front_end.frames_per_stroke < 1e3
    assert isinstance(front_end, SequenceFrontEnd)
    mean, whitening = front_end.mean, front_end.whitening
    whole = whitening.ndim == 2 and mean.shape == whitening.shape[:1] and np.isfinite(mean @ whitening).all()
    return bool(whole and 0 < front_end.frames_per_row < 1e3)


def _inventory_is_sound(inventory: Inventory) -> bool:
    special = Inventory(inventory.direction).units
    letters = all(
        len(inventory.letters_of(unit.letter)) == 1 and unit.form in FORM_NAMES.values()
        for unit in inventory.units[len(special) :]
    )
    return inventory.direction in ("ltr", "rtl") and inventory.units[: len(special)] == special and letters


def _tying_is_sound(visual: VisualModel, units: int) -> bool:
    lengths, tree = visual.topology.lengths, visual.tree
    inner = tree.asks != LEAF
    return bool(
        lengths.shape == (units,)
        and ((lengths >= 2) & (lengths <= 2 * MAX_HALF)).all()
        and tree.questions.shape == (len(tree.names), units)
        and tree.questions.dtype == bool
        and len(tree.asks) == lengths.sum() + 2 * inner.sum()
        and np.isin(tree.asks[inner], np.arange(len(tree.names))).all()
        and ((tree.child[inner] > np.flatnonzero(inner)) & (tree.child[inner] < len(inner) - 1)).all()
        and np.array_equal(np.sort(tree.child[~inner]), np.arange(tree.states))
        and visual.transitions.shape == (tree.states, 3)
        and np.allclose(visual.transitions.sum(1), 1, atol=1e-4)
        and (visual.transitions >= 0).all()
    )


def _priors_are_sound(emissions: ScaledPosteriors, states: int, dimensions: int) -> bool:
    priors = emissions.priors
    fits = priors.shape == (states,) and dimensions == states
    return bool(fits and ((priors > 0) & (priors <= 1)).all() and 0 <= emissions.alpha <= 2)


def _mixtures_are_sound(mixtures: Mixtures, states: int, dimensions: int) -> bool:
    first, count = mixtures.first, len(mixtures.priors)
    tables = [getattr(mixtures, field.name) for field in fields(mixtures) if field.name not in ("first", "priors")]
    with np.errstate(all="ignore"):
        return bool(
            first.dtype == np.int32
            and first.shape == (states + 1,)
            and (first[0], first[-1]) == (0, count)
            and (np.diff(first) > 0).all()
            and all(table.shape == (count, dimensions) for table in tables)
            and np.isfinite(mixtures.natural_weights).all()
        )


def _calibration_is_sound(calibration: Calibration) -> bool:
    weights, counts = calibration.weights, calibration.counts
    whole = counts.ndim == 1 and counts.shape == calibration.words.shape and (counts > 0).all()
    return bool(whole and weights.shape == (2, len(CUES)) and np.isfinite(weights).all())


def _lm_is_sound(lm: NgramModel) -> bool:
    return bool(
        set(RESERVED) <= lm.numbers.keys()
        and lm.keys.dtype == np.int64
        and lm.keys.shape == lm.log_probabilities.shape == lm.log_backoffs.shape
        and np.array_equal(lm.keys[: len(lm.tokens) + 1], np.arange(-1, len(lm.tokens)))
        and (np.diff(lm.keys) > 0).all()
        and (lm.parents < np.arange(len(lm.keys))).all()
        and np.isfinite(lm.log_probabilities + lm.log_backoffs).all()
    )
