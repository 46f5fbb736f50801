"""How likely each transcript is wrong: by how much a free reading fits some stretch of its line better."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hmmrec.compiled.jit import kernel
from hmmrec.corpus.transcripts import transcript_fault
from hmmrec.corpus.utterance import Utterance
from hmmrec.emissions.scorer import Scorer, emission
from hmmrec.errors import LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.lexicon.lexicon import SPACE_TOKEN
from hmmrec.lm.language import any_of
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.search.decoder import Decoder
from hmmrec.search.graph import compile_graph
from hmmrec.text.units import MARGIN, SPACE

_USUAL_GAIN = 3.0  # for each letter, in the language model's units: what a free reading gains on a right transcript


class Doubt(NamedTuple):
    score: float  # infinite for a line that cannot be aligned at all
    reading: str  # what the image alone suggests, or why it cannot be aligned


def doubts(model: Model, lines: Sequence[Utterance], jobs: int | None = None) -> Iterator[Doubt]:
    """The model's own language may know these transcripts by heart, so the free reading takes any letter."""
    inventory, visual = model.inventory, model.visual
    letters = dict.fromkeys([SPACE_TOKEN, *list(inventory.letters)[SPACE + 1 :]], 1)
    decoder = Decoder(visual, inventory, compile_graph(any_of(letters, "char"), inventory))
    options = model.search.updated({"insertion_penalty": 0, "max_active": 200})
    usual = _USUAL_GAIN * model.front_end.stride / model.front_end.windows_a_unit

    def doubt(line: Utterance) -> Doubt:
        try:
            if fault := transcript_fault(line, text := model.normalisation(line.text), inventory.signs):
                raise LineError(fault)
            frames = model.front_end.frames(model.load(line.source))
            given = _fit(model, frames, inventory.units_of(text))
            free = decoder.decode(frames, options).units
            gains = (_fit(model, frames, np.r_[MARGIN, free, MARGIN]) - given) / model.search.lm_scale - usual
        except LineError as error:
            return Doubt(np.inf, str(error))
        totals = np.append(0, gains.cumsum())
        return Doubt(float((totals - np.minimum.accumulate(totals)).max()), inventory.text_of(free).text)

    with Executor(jobs) as executor:
        yield from executor.map(doubt, lines, "comparing")


def _fit(model: Model, frames: np.ndarray, units: np.ndarray) -> np.ndarray:
    scores = np.empty(len(frames))
    _along(model.visual.emissions.scorer(frames), align_units(model.visual, frames, units).states, scores)
    return scores


@kernel
def _along(scorer: Scorer, states: np.ndarray, scores: np.ndarray) -> None:
    for frame in range(len(states)):
        scores[frame] = emission(scorer, states[frame], frame)
