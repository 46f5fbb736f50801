"""From the images of one writer or region to their readings: what a worker does in decoding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from hmmrec.corpus.images import ImageLike
from hmmrec.errors import LineError
from hmmrec.lattice.rescoring import Rescorer
from hmmrec.recognizer.confidence import confidences, cues_of
from hmmrec.recognizer.line_lattice import LineLattice
from hmmrec.recognizer.passes import Observation, Passes, observe
from hmmrec.recognizer.reading import Outcome, Reading, locate, on_page
from hmmrec.search.decoder import Hypothesis, SearchOptions

Detail = Literal["text", "confidence", "lattice"]
_CALIBRATED_LATTICE_BEAM = 10.0  # a thinner lattice would be sure of everything


class Group(NamedTuple):
    images: Sequence[ImageLike]
    regions: Sequence[str]
    adapt: bool


@dataclass(frozen=True)
class Reader:
    passes: Passes
    options: SearchOptions
    rescorer: Rescorer | None
    detail: Detail | None  # None leaves out the boxes too

    def __call__(self, group: Group) -> list[Outcome]:
        model, sure = self.passes.model, self.detail in ("confidence", "lattice")
        outcomes: list[Outcome] = [Reading("", confidence=1.0 if sure else None)] * len(group.images)
        written: dict[int, tuple[Any, Observation]] = {}
        for index, (image, region) in enumerate(zip(group.images, group.regions)):
            try:
                if not model.front_end.is_blank(line := model.load(image)):
                    written[index] = line, observe(model, line)._replace(region=region * (not self.passes.one_token))
            except LineError as error:
                outcomes[index] = error
        lattices = sure or self.options.mbr or self.rescorer is not None
        found = self.passes.decode([observed for _, observed in written.values()], self._deep, group.adapt, lattices)
        for (index, (line, _)), own in zip(written.items(), found):
            outcomes[index] = on_page((self._of_lattice if lattices else self._of_path)(own, line), group.images[index])
        return outcomes

    @property
    def _deep(self) -> SearchOptions:
        return replace(self.options, lattice_beam=max(self.options.lattice_beam, _CALIBRATED_LATTICE_BEAM))

    def _of_path(self, found: Hypothesis, line: Any) -> Reading:
        model = self.passes.model
        logical = model.inventory.text_of(found.units)
        if self.detail is None:
            return Reading(" ".join(filter(None, logical.text.split(" "))))
        return locate(logical, found.bounds, model.front_end, line)

    def _of_lattice(self, found: Hypothesis, line: Any) -> Reading:
        model = self.passes.model
        lattice = LineLattice.of(found, model.inventory, self._deep)
        lattice = lattice.rescored(self.rescorer) if self.rescorer else lattice
        if self.detail is None:
            return Reading(lattice.text)
        cues, units = cues_of(lattice, model), lattice.lattice.units
        sure = None if self.detail == "text" else confidences(cues, model)
        logical = model.inventory.text_of(units.label[cues.arcs])
        reading = locate(logical, units.bounds(cues.arcs), model.front_end, line, sure)
        if self.detail != "lattice":
            return reading
        if self.options.lattice_beam < _CALIBRATED_LATTICE_BEAM:
            lattice = lattice.pruned(self.options.lattice_beam)
        boxes = model.front_end.boxes(line, np.arange(units.frames[-1] + 1), np.zeros(units.frames[-1], bool))
        limits = np.repeat(model.front_end.extent(line), 2)
        return replace(reading, lattice=replace(lattice, boxes=boxes.round().clip(0, limits)))
