"""The stages that start from another model: adapting it to a new hand, or taking only its alignments."""

import logging
import unicodedata
from dataclasses import replace

import numpy as np

from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.hmm.growing import with_units_like
from hmmrec.model.record import Model
from hmmrec.text.units import GARBAGE, Inventory, Unit
from hmmrec.training.extraction import Extraction, fit_front_end
from hmmrec.training.lines import evenly, sample
from hmmrec.training.run import Run
from hmmrec.training.sizes import BOOTSTRAP_LETTERS
from hmmrec.training.stages import extraction_for, grown_inventory
from hmmrec.training.tying import untied_model
from hmmrec.training.unit_choice import first_language

log = logging.getLogger(__name__)
_PRIOR_FRAMES = 1.5  # what a component of the starting model is worth
_MAP_ROUNDS, _CMLLR_ROUNDS = 3, 2


def adapt(run: Run, _: Model | None) -> Model:
    """One CMLLR transform for the whole corpus goes into the front end; then MAP moves each state that was seen."""
    model = _grown(run)
    run.extract("all", run.job.lines, extraction_for(run, model))
    trainer, visual, front_end = run.trainer("all"), model.visual, model.front_end
    if isinstance(visual.emissions, GaussianMixtures):
        fitter, batches = WriterFitter(visual.emissions), evenly(trainer.batches, 8)
        for _round in range(_CMLLR_ROUNDS):
            trainer.align(visual)
            frames = np.concatenate([batch.shard.frames() for batch in batches])
            transform = fitter.fit(frames, np.concatenate([batch.states(visual) for batch in batches]))
            trainer = run.trainer("all", transform=transform, rule=trainer.rule)
        front_end = replace(
            front_end, projections=(*front_end.projections[:-1], front_end.projections[-1].then(transform))
        )
    # Copies repeat the evidence. The states of a new unit are only a guess, and give way at once.
    assert run.job.start is not None
    old = visual.emissions.state_of < run.job.start.visual.tree.states
    prior, weights = visual.emissions, np.where(old, _PRIOR_FRAMES * np.sqrt(1 + run.sizes.copies), 1.0)
    for _round in range(_MAP_ROUNDS):
        visual = replace(
            visual, emissions=trainer.rule.adapt(prior, trainer.gather(visual, realign=True).sums, weights)
        )
    return replace(model, front_end=front_end, visual=visual)


def go_on(run: Run, _: Model | None) -> Model:
    """The starting model as it is, unless the corpus has letters that it must first learn."""
    start, config = run.job.start, run.config
    assert start is not None
    if len(grown_inventory(start.inventory, run.job.all_lines)) > len(start.inventory):
        return adapt(run, None)
    second_pass = config.transforms.cmllr
    return replace(start, search=config.search, second_pass=second_pass, adapted=start.adapted if second_pass else None)


def borrowed_start(run: Run, _: Model | None) -> Model:
    """A first model of the wanted kind, from the other model's alignment of the same frames."""
    model, config = _grown(run), run.config
    lines, topology = sample(run.job.lines, BOOTSTRAP_LETTERS), model.visual.topology
    front_end = fit_front_end(
        lines,
        model.inventory.direction,
        config.features,
        config.kind == "bernoulli",
        run.executor,
        model.front_end.frames_per_stroke,
    )
    run.extract("borrowed", lines, Extraction(model.front_end, model.inventory, topology))
    run.extract("bootstrap", lines, Extraction(front_end, model.inventory, topology))
    lender, trainer = run.trainer("borrowed"), run.trainer("bootstrap")
    lender.align(model.visual)
    for source, target in zip(lender.batches, trainer.batches, strict=True):
        target.shard.write("links", source.shard.read("links"))
    visual = trainer.grow(untied_model(trainer, topology), run.sizes.bootstrap_components, realign_every=9)
    return replace(model, front_end=front_end, visual=visual)


def _grown(run: Run) -> Model:
    """The starting model, with a unit for every new letter and form of the corpus."""
    start, config = run.job.start, run.config
    assert start is not None
    inventory = grown_inventory(start.inventory, run.job.all_lines)
    if letters := [letter for letter in inventory.letters if letter not in start.inventory.letters]:
        log.info("new letters: %s", " ".join(letters))
    patterns = np.array([_most_like(unit, start.inventory) for unit in inventory.units[len(start.inventory) :]], int)
    return Model(
        config.text,
        inventory,
        start.front_end,
        with_units_like(start.visual, patterns),
        first_language(run, inventory),
        config.search,
        config.transforms.cmllr,
        calibration=start.calibration,
    )


def _most_like(unit: Unit, inventory: Inventory) -> int:
    """Another form of the letter, or the letter without its accents, or else garbage."""
    found = (
        inventory.unit_of(letter, unit.form) for letter in (unit.letter, unicodedata.normalize("NFKD", unit.letter)[0])
    )
    return next((number for number in found if number != GARBAGE), GARBAGE)
