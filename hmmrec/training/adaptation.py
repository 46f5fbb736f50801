"""Adapting a model's mixtures to a new hand."""

from dataclasses import replace

import numpy as np

from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.model.record import Model
from hmmrec.training.borrowing import grown_start
from hmmrec.training.lines import evenly
from hmmrec.training.run import Run
from hmmrec.training.stages import extraction_for, grown_inventory

_PRIOR_FRAMES = 1.5  # what a component of the starting model is worth
_MAP_ROUNDS, _CMLLR_ROUNDS = 3, 2


def adapt(run: Run, _: Model | None) -> Model:
    """One CMLLR transform for the whole corpus goes into the front end; then MAP moves each state that was seen."""
    model = grown_start(run)
    run.extract("all", run.job.lines, extraction_for(run, model))
    trainer, visual, front_end = run.trainer("all"), model.visual, model.front_end
    if isinstance(visual.emissions, GaussianMixtures):
        fitter = WriterFitter(visual.emissions)
        for _round in range(_CMLLR_ROUNDS):
            trainer.align(visual)
            batches = evenly(trainer.batches, 8)
            frames = np.concatenate([batch.shard.frames() for batch in batches])
            transform = fitter.fit(frames, np.concatenate([batch.states(visual) for batch in batches]))
            trainer = run.trainer("all", transform=transform, rule=trainer.rule)
        front_end = replace(
            front_end, projections=(*front_end.projections[:-1], front_end.projections[-1].then(transform))
        )
    # Copies repeat the evidence. The states of a new unit are only a guess, and give way at once.
    assert run.job.start is not None
    old = visual.mixtures.state_of < run.job.start.visual.tree.states
    prior, weights = visual.mixtures, np.where(old, _PRIOR_FRAMES * np.sqrt(1 + run.sizes.copies), 1.0)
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
