"""Writer-adaptive training: each writer's frames are moved toward the model by CMLLR."""

from functools import partial
from pathlib import Path

import numpy as np

from hmmrec.emissions.adaptation import WriterFitter
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.features.store import Shard
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.training.em import Trainer
from hmmrec.training.passes import Batch

_FRAME_STEP = 2  # neighbouring frames say nearly the same
_NOTES = ("bounds", "units", "lengths")  # written in this order, after the frames


def write_fitted(trainer: Trainer, model: VisualModel) -> list[Batch]:
    """Copies of the aligned shards with their writers' transforms applied. A writer gets one in each shard."""
    assert isinstance(model.emissions, GaussianMixtures)
    work = partial(_fit_shard, model, WriterFitter(model.emissions), trainer.journal.step())
    return list(trainer.executor.map(work, trainer.batches, "fitting writers"))


def _fit_shard(model: VisualModel, fitter: WriterFitter, folder: Path, batch: Batch) -> Batch:
    fitted = Shard(folder / f"{batch.shard.folder.parent.name}-{batch.shard.folder.name}")
    if fitted.has(_NOTES[-1]):
        return Batch(fitted)
    frames, states, bounds = batch.frames(), batch.states(model), batch.shard.read("bounds")
    writers = batch.shard.read("writers")
    starts = bounds[np.flatnonzero(np.diff(writers, prepend=-1))]
    parts = []
    for start, end in zip(starts, [*starts[1:], bounds[-1]]):
        parts.append(fitter.fit(frames[start:end:_FRAME_STEP], states[start:end:_FRAME_STEP])(frames[start:end]))
    notes = {name: batch.shard.read(name) for name in _NOTES}
    return Batch(Shard.create(fitted.folder, parts, notes))
