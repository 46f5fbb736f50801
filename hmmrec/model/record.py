"""Everything that recognition needs, as one record."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.features.frontend import FrontEnd
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lexicon.lexicon import TokenUnit
from hmmrec.lm.ngrams import NgramModel
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.normalisation import Normalisation
from hmmrec.text.units import Inventory


@dataclass(frozen=True)
class Model:
    normalisation: Normalisation
    inventory: Inventory
    front_end: FrontEnd
    visual: VisualModel
    lm: NgramModel
    lm_unit: TokenUnit
    search: SearchOptions = field(default_factory=SearchOptions)
    # The same tied states for frames after a writer's CMLLR transform; None if there is no second pass.
    adapted: GaussianMixtures | None = None
    pictures: np.ndarray | None = None  # the mean window of each slot, as slots x width x height bytes
    training: dict[str, Any] = field(default_factory=dict)  # what `info` reports about how it was made
