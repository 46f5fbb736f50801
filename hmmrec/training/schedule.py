"""Which stages a job needs, and running them with checkpoints."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from hmmrec.files import stamp
from hmmrec.model.encoding import checksum, encode
from hmmrec.model.record import Model
from hmmrec.text.visual_classes import class_files
from hmmrec.training import adaptation, borrowing, discriminative, networks, stages, unit_choice
from hmmrec.training.run import Job, Run, timed
from hmmrec.version import __version__

log = logging.getLogger(__name__)
Stage = Callable[[Run, Any], Model]
Stages = dict[str, Stage | None]


def plan(job: Job) -> dict[str, Stage]:
    steps = _hybrid_stages(job) if job.config.kind == "hybrid" else _mixture_stages(job)
    return {name: stage for name, stage in (steps | {"pictures of the states": stages.pictures}).items() if stage}


def _hybrid_stages(job: Job) -> Stages:
    tunes = job.dev and job.config.tune
    steps: Stages = {"starting model": borrowing.grown_start, "adapting": networks.adapt}
    return (steps if job.adapts else _network_stages(job)) | {
        "language model": unit_choice.best_language,
        "tuning": stages.tuning if tunes else None,
        "untranscribed lines": networks.self_train if job.untranscribed else None,
        "tuning again": stages.tuning if tunes and job.untranscribed else None,
        "held-out lines": networks.held_out_lines if job.dev and job.held_out else None,
    }


def _network_stages(job: Job) -> Stages:
    if job.start is None:
        return _first_model_stages(job) | {"network": networks.train}
    reused = job.start.network and job.start.network.options == job.config.network and job.config.kind == "tandem"
    reused = reused and job.start.front_end.options == job.config.features
    return {"starting model": borrowing.grown_start, "network": None if reused else networks.train}


def _first_model_stages(job: Job) -> Stages:
    measured = not job.config.hmm.states and not (job.start and not job.start.network)
    return {
        "first model": borrowing.borrowed_start if job.start else stages.flat_start,
        "unit lengths": stages.unit_lengths if measured else None,
    }


def _mixture_stages(job: Job) -> Stages:
    config, gaussian = job.config, job.config.kind != "bernoulli"
    writers = len({line.utterance.writer for line in job.lines} - {""})
    steps: Stages
    if job.adapts:
        steps = {"adapting": adaptation.adapt} if config.criterion == "ml" else {"starting model": adaptation.go_on}
    else:
        tandem = config.kind == "tandem"
        steps = _network_stages(job) | {"first tandem model": networks.tandem} if tandem else _first_model_stages(job)
        steps |= {
            "LDA and MLLT": stages.discriminants if gaussian and config.transforms.lda else None,
            "features of all lines": stages.all_features,
            "full model": stages.full_model,
            "writers": stages.writer_adaptive if gaussian and config.transforms.cmllr and writers > 1 else None,
        }
    tunes, discriminates = job.dev and config.tune, config.criterion != "ml"
    return steps | {
        "language model": unit_choice.best_language,
        "tuning": stages.tuning if tunes and not (discriminates and job.adapts) else None,
        "held-out lines": stages.held_out_lines if job.dev and job.held_out else None,
        "discriminative rounds": discriminative.discriminate if discriminates else None,
        "tuning again": stages.tuning if discriminates and tunes and not job.held_out else None,
    }


def run_stages(run: Run) -> Model:
    steps, checkpoint = plan(run.job), run.workspace.resume()
    done, model = (checkpoint.stages, checkpoint.model) if checkpoint else (0, None)
    if checkpoint:
        log.info("resuming after stage %d of %d", done, len(steps))
        for line in run.job.lines + run.job.dev:
            if line.utterance.origin in checkpoint.skipped:
                run.skipped.add(line.utterance, checkpoint.skipped[line.utterance.origin])
    for number, (name, stage) in list(enumerate(steps.items(), 1))[done:]:
        log.info("stage %d of %d: %s", number, len(steps), name)
        with timed(name):
            model = stage(run, model)
        run.workspace.save(number, model, run.skipped)
    assert model is not None
    used = [line for line in run.job.all_lines if line.utterance.origin not in run.skipped.reasons]
    copies = "" if model.kind == "hybrid" else f", each with {run.sizes.copies} distorted copies"
    return replace(model, training={"trained on": f"{len(used)} lines{copies}"} | model.training)


def fingerprint(job: Job) -> str:
    """Changes whenever an input or an option does."""
    digest = hashlib.sha256(repr((__version__, job.config, job.held_out, len(job.lines), sorted(job.fixed))).encode())
    if job.start:
        description, arrays = encode(job.start)
        digest.update(f"{description}{checksum(arrays)}".encode())
    for line in job.lines + job.dev:
        digest.update(repr((line.utterance.id, line.utterance.writer, line.text, stamp(line.utterance.path))).encode())
    for path in (*job.texts, *class_files(job.config.hmm.classes), *(line.path for line in job.untranscribed)):
        digest.update(repr(stamp(Path(path))).encode())
    return digest.hexdigest()
