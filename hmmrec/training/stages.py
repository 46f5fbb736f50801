"""The stages of training from scratch. Each takes the model so far and returns a better one.

A stage relies only on that model and on features that earlier stages wrote, so it can be run again after a crash.
"""

import logging
import shutil
from dataclasses import replace
from functools import partial

from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.model.record import Model
from hmmrec.neural.video.network import ClipNetwork
from hmmrec.text.bidi import main_direction
from hmmrec.text.glosses import Glosses
from hmmrec.text.units import Inventory
from hmmrec.training import lengths
from hmmrec.training.discriminants import estimate_lda, estimate_mllt
from hmmrec.training.em import Trainer
from hmmrec.training.extraction import Extraction
from hmmrec.training.front_ends import fit_lines, fit_sequences, with_pca
from hmmrec.training.lines import Lines, sample
from hmmrec.training.run import Run, timed
from hmmrec.training.sizes import BOOTSTRAP_LETTERS
from hmmrec.training.state_pictures import mean_windows
from hmmrec.training.tuning import tune
from hmmrec.training.tying import tied_model, untied_model
from hmmrec.training.unit_choice import first_language, language_of
from hmmrec.training.writers import write_fitted

log = logging.getLogger(__name__)
_FIRST_PASSES = {False: 4, True: 12}  # signs vary more in length than letters, so their flat start is further off


def flat_start(run: Run, _: Model | None, video: ClipNetwork | None = None) -> Model:
    config, lines = run.config, run.job.all_lines
    direction = main_direction(line.text for line in lines) if config.direction == "auto" else config.direction
    inventory = grown_inventory(Glosses() if run.job.signs else Inventory(direction), lines)
    language = first_language(run, inventory)
    with timed("fitting the front end"):
        fitted = fit_sequences(run, run.storing(video)) if run.job.signs else fit_lines(run, direction)
        front_end = with_pca(run, fitted, direction)
    letter = config.sequences.frames_per_gloss if run.job.signs else config.features.frames_per_letter
    states = config.hmm.states or round(letter / config.hmm.frames_per_state)
    topology = lengths.even_topology(inventory, min(max(states, 2), 2 * MAX_HALF))
    run.extract("bootstrap", sample(run.job.lines, BOOTSTRAP_LETTERS), Extraction(front_end, inventory, topology))
    trainer = run.trainer("bootstrap")
    trainer.realign(partial(lengths.spread_evenly, topology))
    visual = trainer.iterate(untied_model(trainer, topology), _FIRST_PASSES[inventory.signs])
    visual = trainer.grow(visual, run.sizes.bootstrap_components, realign_every=1)
    return Model(config.text, inventory, front_end, visual, language, config.search, config.transforms.cmllr)


def unit_lengths(run: Run, model: Model) -> Model:
    trainer, old = run.trainer("bootstrap"), model.visual.topology
    trainer.align(model.visual)
    topology = lengths.measured_topology(trainer, old, run.config.hmm.frames_per_state)
    trainer.realign(partial(lengths.respread, old, topology))
    visual = trainer.iterate(untied_model(trainer, topology), 2)
    return replace(model, visual=trainer.grow(visual, run.sizes.bootstrap_components, realign_every=2))


def discriminants(run: Run, model: Model) -> Model:
    trainer = run.trainer("bootstrap")
    trainer.align(model.visual)
    projection = estimate_lda(trainer, _tied(run, trainer, model, copies=0), run.config.transforms)
    trainer = run.trainer("bootstrap", transform=projection)
    visual = _tied(run, trainer, model, copies=0)
    for components in (0, 2 * run.sizes.bootstrap_components):
        visual = trainer.grow(visual, components, realign_every=9) if components else visual
        rotation, visual = estimate_mllt(trainer, visual)
        projection = projection.then(rotation)
        trainer = run.trainer("bootstrap", transform=projection, rule=trainer.rule)
        visual = trainer.update(visual, trainer.gather(visual, realign=False))
    front_end = replace(model.front_end, projections=(*model.front_end.projections, projection))
    return replace(model, front_end=front_end, visual=visual)


def all_features(run: Run, model: Model) -> Model:
    run.extract("all", run.job.lines, extraction_for(run, model))
    return model


def full_model(run: Run, model: Model) -> Model:
    shutil.rmtree(run.workspace.features("bootstrap"), ignore_errors=True)
    trainer = run.trainer("all")
    trainer.align(model.visual)
    visual = trainer.grow(_tied(run, trainer, model, run.sizes.copies), run.sizes.components, realign_every=2)
    return replace(model, visual=trainer.iterate(visual, 2, realign_every=2))


def writer_adaptive(run: Run, model: Model, features: tuple[str, ...] = ("all",)) -> Model:
    trainer = run.trainer(*features)
    trainer.align(model.visual)
    fitted, adapted = replace(trainer, unaligned=write_fitted(trainer, model.visual), algorithm="viterbi"), model.visual
    for _ in range(3):
        adapted = fitted.update(adapted, fitted.gather(adapted, realign=False))
    assert isinstance(adapted.emissions, GaussianMixtures)
    return replace(model, adapted=adapted.emissions)


def tuning(run: Run, model: Model) -> Model:
    dev = run.dev_set(model)
    if not dev.lines:
        log.warning("no dev line could be read; the search keeps its default weights")
        return model
    if dev.ignore:
        log.info("the dev transcripts never have %s, so tuning ignores it", " ".join(dev.ignore))
    model = replace(model, calibration=model.calibration.with_words(line.text for line in run.job.lines))
    model, cer = tune(model, dev, run.job.fixed)
    search, kind, rate = model.search, "held-out" if run.job.held_out else "dev", f"{run.measure} {cer:.2f}%"
    log.info("dev %s with LM scale %g and insertion penalty %g", rate, search.lm_scale, search.insertion_penalty)
    return replace(
        model, training=model.training | {"tuned on": f"{len(dev.lines)} {kind} lines, with {cer:.2f}% {run.measure}"}
    )


def held_out_lines(run: Run, model: Model) -> Model:
    """Small corpora cannot spare the lines that tuning used."""
    run.extract("held-out", run.job.dev, extraction_for(run, model))
    visual = run.trainer("all", "held-out").iterate(model.visual, 3, realign_every=3)
    language = language_of(run, model.language.unit, run.job.all_lines, model.inventory)
    model = replace(model, visual=visual, language=language)
    return writer_adaptive(run, model, ("all", "held-out")) if model.adapted else model


def pictures(run: Run, model: Model) -> Model:
    return replace(model, pictures=mean_windows(model, run.job.all_lines, run.executor))


def grown_inventory(inventory: Inventory, lines: Lines) -> Inventory:
    return inventory.extended(inventory.scanned(line.text) for line in lines)


def extraction_for(run: Run, model: Model) -> Extraction:
    copies, components = run.sizes.copies, run.sizes.components
    return Extraction(model.front_end, model.inventory, model.visual.topology, copies, components=components)


def _tied(run: Run, trainer: Trainer, model: Model, copies: int) -> VisualModel:
    topology, options = model.visual.topology, run.config.hmm
    leaves = options.leaves or len(topology.unit_of_slot) + run.sizes.splits
    return tied_model(trainer, topology, model.inventory, options, leaves, copies)
