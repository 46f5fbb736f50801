"""Starting from another model: giving it the corpus's new units, and borrowing its alignments."""

import logging
import unicodedata
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hmmrec.features.frontend import FrontEnd
from hmmrec.hmm.growing import with_units_like
from hmmrec.hmm.topology import Topology
from hmmrec.model.record import Model
from hmmrec.text.units import GARBAGE, Inventory, Unit
from hmmrec.training import lengths
from hmmrec.training.extraction import Extraction
from hmmrec.training.front_ends import with_options, with_pca
from hmmrec.training.lines import sample
from hmmrec.training.run import Run
from hmmrec.training.sizes import BOOTSTRAP_LETTERS
from hmmrec.training.stages import grown_inventory
from hmmrec.training.tying import untied_model
from hmmrec.training.unit_choice import first_language

log = logging.getLogger(__name__)


def grown_start(run: Run, _: Model | None = None) -> Model:
    """The starting model, with a unit for every new letter and form of the corpus."""
    start, config = run.job.start, run.config
    assert start is not None
    inventory = grown_inventory(start.inventory, run.job.all_lines)
    if letters := [letter for letter in inventory.letters if letter not in start.inventory.letters]:
        log.info("new %s: %s", "glosses" if inventory.signs else "letters", " ".join(letters))
    patterns = np.array([_most_like(unit, start.inventory) for unit in inventory.units[len(start.inventory) :]], int)
    (visual, states), front_end = with_units_like(start.visual, patterns), start.front_end
    if start.network and start.hmm_kind == "hybrid":
        front_end = replace(front_end, network=start.network.of_states(states))
    language, cmllr = first_language(run, inventory), config.transforms.cmllr
    return Model(
        config.text, inventory, front_end, visual, language, config.search, cmllr, calibration=start.calibration
    )


def borrowed_start(run: Run, _: Model | None) -> Model:
    """A first model of mixtures over windows, from the starting model's alignments."""
    teacher, config = grown_start(run), run.config
    front_end = with_pca(run, with_options(run, teacher.front_end), teacher.inventory.direction)
    return taught_by(run, teacher, front_end, topology_from(run, teacher, config.hmm.frames_per_state))


def taught_by(run: Run, teacher: Model, front_end: FrontEnd[Any], topology: Topology) -> Model:
    extraction = Extraction(front_end, teacher.inventory, topology, teacher=teacher)
    run.extract("bootstrap", sample(run.job.lines, BOOTSTRAP_LETTERS), extraction)
    trainer = run.trainer("bootstrap")
    trainer.realign(partial(lengths.spread_as_taught, topology, front_end.columns_a_frame))
    visual = trainer.iterate(untied_model(trainer, topology), 1)
    visual = trainer.grow(visual, run.sizes.bootstrap_components, realign_every=9)
    return replace(teacher, front_end=front_end, visual=visual, search=run.config.search)


def topology_from(run: Run, teacher: Model, frames_per_state: float) -> Topology:
    """The teacher's unit lengths, for states that last that many frames of the windows' rate."""
    own = run.config.neural.frames_per_state if teacher.network else run.config.hmm.frames_per_state
    return lengths.rescaled_topology(teacher.visual.topology, own * teacher.front_end.stride / frames_per_state)


def _most_like(unit: Unit, inventory: Inventory) -> int:
    """Another form of the letter, or the letter without its accents, or else garbage."""
    if inventory.signs:
        return GARBAGE
    found = (
        inventory.unit_of(letter, unit.form) for letter in (unit.letter, unicodedata.normalize("NFKD", unit.letter)[0])
    )
    return next((number for number in found if number != GARBAGE), GARBAGE)
