"""From a line and its transcript to the places of its words: what a worker does in aligning."""

import numpy as np

from hmmrec.corpus.images import ImageLike
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.model.record import Model
from hmmrec.recognizer.reading import Outcome, Reading, locate, on_page
from hmmrec.text.units import GARBAGE

_STRETCH = 1.5  # a line that lacks frames by less than this is crowded, not mislabelled, and is sampled more finely


def aligned(model: Model, image: ImageLike, text: str) -> tuple[Reading, set[str]]:
    """And the letters that the model lacks. Raises LineError."""
    if not (text := model.normalisation(text)):
        raise LineError("the transcript is empty")
    line, front_end, scanned = model.load(image), model.front_end, model.inventory.scanned(text)
    frames, units = front_end.frames(line), model.inventory.spell(scanned)
    if len(frames) < model.visual.topology.fewest_frames(units) < _STRETCH * len(frames):
        front_end = front_end.finer(1.2 * _STRETCH)
        frames = front_end.frames(line)
    bounds = np.searchsorted(align_units(model.visual, frames, units).places, np.arange(1, len(units)))
    lacking = {letter for letter, unit in zip(scanned, units[1:].tolist()) if unit == GARBAGE}
    return on_page(locate(model.inventory.places_of(text), bounds, front_end, line), image), lacking


def aligned_line(model: Model, line: Utterance) -> tuple[Outcome, set[str]]:
    try:
        return (LineError(line.fault), set()) if line.fault else aligned(model, line.source, line.text)
    except LineError as error:
        return error, set()
