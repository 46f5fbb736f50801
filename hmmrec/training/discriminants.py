"""LDA and MLLT: one projection of spliced frames that tells the tied states apart and suits diagonal Gaussians."""

from dataclasses import replace
from functools import partial

import numpy as np

from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.statistics import Occupancy, accumulate
from hmmrec.emissions.transforms import TransformStatistics, best_transform, mllt_statistics, with_unit_prior
from hmmrec.features.projection import Projection, Scatter, linear_discriminants, splice
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.training.config import TransformOptions
from hmmrec.training.em import Trainer
from hmmrec.training.passes import UNALIGNED, Batch

_MLLT_PRIOR_FRAMES = 200
_MLLT_FRAME_STEP = 3  # neighbouring frames say nearly the same


def estimate_lda(trainer: Trainer, model: VisualModel, options: TransformOptions) -> Projection:
    offsets = tuple(options.splice_step * n for n in range(-options.splice, options.splice + 1))
    scatter = trainer.executor.sum(partial(_scatter, model, offsets), trainer.batches, "LDA")
    return linear_discriminants(scatter, options.dimensions, offsets)


def _scatter(model: VisualModel, offsets: tuple[int, ...], batch: Batch) -> Scatter:
    states = batch.states(model)
    aligned = states != UNALIGNED
    return Scatter.of(splice(batch.frames(), offsets)[aligned], states[aligned], model.tree.states)


def estimate_mllt(trainer: Trainer, model: VisualModel) -> tuple[Projection, VisualModel]:
    """One step of MLLT, and the model with its means moved along."""
    statistics = trainer.executor.sum(partial(_mllt_statistics, model), trainer.batches, "MLLT")
    matrix = best_transform(with_unit_prior(statistics, _MLLT_PRIOR_FRAMES)).matrix
    emissions = replace(model.mixtures, means=(model.mixtures.means @ matrix).astype(np.float32))
    return Projection(matrix, np.zeros(len(matrix))), replace(model, emissions=emissions)


def _mllt_statistics(model: VisualModel, batch: Batch) -> TransformStatistics:
    assert isinstance(model.emissions, GaussianMixtures)
    frames = batch.frames()[::_MLLT_FRAME_STEP].copy()
    occupancy = Occupancy.of_path(batch.states(model)[::_MLLT_FRAME_STEP])
    return mllt_statistics(
        model.emissions, frames[occupancy.frames], accumulate(model.emissions, frames, occupancy).best
    )
