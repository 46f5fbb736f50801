"""Everything that recognition needs, as one record."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.features.frontend import FrontEnd
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lm.language import Language
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.normalisation import Normalisation
from hmmrec.text.units import Inventory

# What a confidence is computed from: see recognizer.confidence. The last two concern one letter, the others its word.
CUES = (
    *("one", "word", "word share", "weakest letter", "weaker gap", "neighbours", "line", "length", "language"),
    *("worst fit", "longest letter"),
    *("letter", "letter share"),
)


def uncalibrated() -> np.ndarray:
    """The weights of the cues, for words and for letters, that only soften the lattice's posteriors."""
    weights = np.zeros((2, len(CUES)))
    weights[:, 0], weights[0, CUES.index("word")], weights[1, CUES.index("letter")] = -0.5, 0.5, 0.5
    return weights


@dataclass(frozen=True)
class Model:
    normalisation: Normalisation
    inventory: Inventory
    front_end: FrontEnd
    visual: VisualModel
    language: Language
    search: SearchOptions = field(default_factory=SearchOptions)
    second_pass: bool = False
    # The same tied states, trained on frames after their writers' CMLLR transforms; if there were several writers.
    adapted: GaussianMixtures | None = None
    pictures: np.ndarray | None = None  # the mean window of each slot, as slots x width x height bytes
    calibration: np.ndarray = field(default_factory=uncalibrated)
    training: dict[str, Any] = field(default_factory=dict)  # what `info` reports about how it was made

    @property
    def writer_model(self) -> GaussianMixtures | None:
        """What the second pass fits writers to, if there is one."""
        emissions = self.adapted or self.visual.emissions
        return emissions if self.second_pass and isinstance(emissions, GaussianMixtures) else None
