"""Which stages a job needs, and running them with checkpoints."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from hmmrec.files import is_piped
from hmmrec.model.record import Model
from hmmrec.training import adaptation, borrowing, discriminative, networks, seq2seq, stages, unit_choice, video
from hmmrec.training.cutting import with_lines_cut
from hmmrec.training.run import Job, Run, timed

log = logging.getLogger(__name__)
Stage = Callable[[Run, Any], Model]
Stages = dict[str, Stage | None]


def plan(job: Job) -> dict[str, Stage]:
    steps = {"hybrid": _hybrid_stages, "seq2seq": _seq2seq_stages}.get(job.config.kind, _mixture_stages)(job)
    steps["pictures of the states"] = None if job.signs else stages.pictures
    return {name: stage for name, stage in steps.items() if stage}


def _seq2seq_stages(job: Job) -> Stages:
    critical, held_out = job.config.criterion == "scst", job.dev and job.held_out
    steps: Stages = {"starting model": seq2seq.starting_model, "language model": unit_choice.best_language}
    if job.start is None:
        steps = _mixture_stages(replace(job, config=replace(job.config, criterion="ml")))
    last = steps.pop("held-out lines", None)
    return steps | {
        "Transformer": None if critical and job.adapts else seq2seq.supervised,
        "self-critical training": seq2seq.self_critical if critical else None,
        "combining the two": seq2seq.combining if job.dev and job.config.tune else None,
        "held-out lines": last,
        "held-out lines for the Transformer": seq2seq.held_out_lines if held_out else None,
    }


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
    reused = reused and job.start.front_end.options == (job.config.sequences if job.signs else job.config.features)
    return {"starting model": borrowing.grown_start, "network": None if reused else networks.train}


def _first_model_stages(job: Job) -> Stages:
    measured = not job.config.hmm.states and not (job.start and not job.start.network)
    steps: Stages = {"first model": borrowing.borrowed_start if job.start else stages.flat_start}
    if job.videos and not job.start:
        rounds = range(1, job.config.video.rounds + 1)
        steps = {"first model": video.first_model}
        steps |= {f"video network, round {n}": partial(video.next_model, number=n) for n in rounds}
    return steps | {"unit lengths": stages.unit_lengths if measured else None}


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
    run.executor.require_shared(run.workspace.folder, run.job.lines[0].utterance.path)
    run = with_lines_cut(run)
    if start := run.job.start:
        run = replace(run, job=replace(run.job, start=start.with_video(run.storing(start.video))))
    if checkpoint:
        log.info("resuming after stage %d of %d", done, len(steps))
        for line in chain(run.job.lines, run.job.dev) if checkpoint.skipped else ():
            if line.utterance.key in checkpoint.skipped:
                run.skipped.add(line.utterance, checkpoint.skipped[line.utterance.key])
    # Nothing shows whether a resumed run has the same piped text, so it must read that again.
    last_kept = list(steps).index("language model") if any(map(is_piped, run.job.texts)) else len(steps)
    for number, (name, stage) in list(enumerate(steps.items(), 1))[done:]:
        log.info("stage %d of %d: %s", number, len(steps), name)
        with timed(name):
            make = partial(stage, run, model and model.with_video(run.storing(model.video)))
            model = run.workspace.stage(number, make, run.skipped, keep=number <= last_kept)
    assert model is not None
    used = sum(line.utterance.key not in run.skipped.reasons for line in run.job.all_lines)
    copies = "" if model.kind in ("hybrid", "seq2seq") else f", each with {run.sizes.copies} distorted copies"
    return replace(model.with_video(model.video), training={"trained on": f"{used} lines{copies}"} | model.training)
