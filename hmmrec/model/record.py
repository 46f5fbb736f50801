"""Everything that recognition needs, as one record."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.sequences import SequenceFrontEnd
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lm.language import Language
from hmmrec.model.calibration import Calibration
from hmmrec.neural.network import Network
from hmmrec.neural.seq2seq.translator import Translator
from hmmrec.neural.video.network import ClipNetwork, StoringNetwork
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.normalisation import Normalisation
from hmmrec.text.units import Inventory


@dataclass(frozen=True)
class Model:
    normalisation: Normalisation
    inventory: Inventory
    front_end: FrontEnd[Any]
    visual: VisualModel
    language: Language
    search: SearchOptions = field(default_factory=SearchOptions)
    second_pass: bool = False
    # The same tied states, trained on frames after their writers' CMLLR transforms; if there were several writers.
    adapted: GaussianMixtures | None = None
    pictures: np.ndarray | None = None  # the mean window of each slot, as slots x width x height bytes
    calibration: Calibration = field(default_factory=Calibration)
    translator: Translator | None = None
    training: dict[str, Any] = field(default_factory=dict)  # what `info` reports about how it was made

    @property
    def network(self) -> Network | None:
        return network if isinstance(network := self.front_end.network, Network) else None

    @property
    def video(self) -> ClipNetwork | None:
        reader = getattr(self.front_end, "video", None)
        return reader.network if isinstance(reader, StoringNetwork) else reader

    @property
    def kind(self) -> str:
        return "seq2seq" if self.translator else self.hmm_kind

    @property
    def hmm_kind(self) -> str:
        return "tandem" if self.network and self.visual.emissions.kind == "gaussian" else self.visual.emissions.kind

    def load(self, given: Any) -> Any:
        """A line image or a recording, ready for the front end."""
        return self.front_end.load(given, self.inventory.direction)

    def with_video(self, reader: ClipNetwork | StoringNetwork | None) -> Model:
        if not isinstance(self.front_end, SequenceFrontEnd):
            return self
        return replace(self, front_end=replace(self.front_end, video=reader))

    def with_alpha(self, alpha: float) -> Model:
        """A hybrid model with another power of the priors."""
        emissions = self.visual.emissions
        assert isinstance(emissions, ScaledPosteriors)
        return replace(self, visual=replace(self.visual, emissions=replace(emissions, alpha=alpha)))

    @property
    def writer_model(self) -> GaussianMixtures | None:
        """What the second pass fits writers to, if there is one."""
        emissions = self.adapted or self.visual.emissions
        return emissions if self.second_pass and isinstance(emissions, GaussianMixtures) else None
