"""The stages of a seq2seq model. It starts from an HMM, and keeps it."""

import logging
from dataclasses import replace

from hmmrec.model.record import Model
from hmmrec.neural.seq2seq.options import TranslatorOptions
from hmmrec.neural.seq2seq.translator import Translator
from hmmrec.text.units import SPACE
from hmmrec.training import adaptation, borrowing, networks
from hmmrec.training.course.lessons import Lessons
from hmmrec.training.course.pace import Pace
from hmmrec.training.course.translator import TranslatorCourse
from hmmrec.training.extraction import shards_in
from hmmrec.training.run import Run
from hmmrec.training.stages import grown_inventory
from hmmrec.training.tuning import tune_combination

log = logging.getLogger(__name__)
# Of the length of a first course on the same lines.
_GOING_ON_SHARE, _HELD_OUT_SHARE = 0.5, 0.1


def starting_model(run: Run, _: Model | None) -> Model:
    """As it is, unless its HMM must first learn new glosses."""
    start = run.job.start
    assert start is not None
    if len(grown_inventory(start.inventory, run.job.all_lines)) == len(start.inventory):
        return replace(start, search=run.config.search)
    if start.hmm_kind == "hybrid":
        model = networks.adapt(run, borrowing.grown_start(run))
    else:
        model = adaptation.adapt(run, None)
    return replace(model, translator=start.translator and start.translator.grown(len(model.inventory) - SPACE))


def supervised(run: Run, model: Model) -> Model:
    options, going_on = run.config, model.translator is not None
    if not going_on:
        inputs, shape = model.front_end.windows(model.front_end.blank).shape[1], options.seq2seq.only(TranslatorOptions)
        translator = Translator(shape, inputs, len(model.inventory) - SPACE)
        model = replace(model, translator=translator.untrained(options.neural.seed))
    return _course(run, model, "supervised", Pace.of(run, run.job.lines, _GOING_ON_SHARE if going_on else 1, going_on))


def self_critical(run: Run, model: Model) -> Model:
    return _course(run, model, "scst", Pace.of(run, run.job.lines, _GOING_ON_SHARE, True))


def combining(run: Run, model: Model) -> Model:
    if not (dev := run.dev_set(model)).lines:
        return model
    model, wer = tune_combination(model, dev, run.job.fixed)
    log.info("dev WER %.2f%% with HMM weight %g", wer, model.search.hmm_weight)
    kind = "held-out" if run.job.held_out else "dev"
    return replace(model, training=model.training | {"tuned on": f"{len(dev.lines)} {kind} lines, with {wer:.2f}% WER"})


def held_out_lines(run: Run, model: Model) -> Model:
    """Small corpora cannot spare the lines that tuning used."""
    networks.store(run, "sentences-held-out", run.job.dev, model, model)
    lines, shards = run.job.all_lines, shards_in(*map(run.workspace.features, ("sentences", "sentences-held-out")))
    pace = Pace.of(run, lines, continuing=True).shortened(_HELD_OUT_SHARE)
    course = TranslatorCourse(
        run, model, Lessons(run, model, lines, shards, pace), pace, run.config.criterion == "scst"
    )
    return course.train("sentences-held-out", False)


def _course(run: Run, model: Model, criterion: str, pace: Pace) -> Model:
    networks.store(run, "sentences", run.job.lines, model, model)
    lessons = Lessons(run, model, run.job.lines, shards_in(run.workspace.features("sentences")), pace)
    critical = criterion == "scst"
    trained = TranslatorCourse(run, model, lessons, pace, critical).train(criterion, bool(run.job.dev), critical)
    return replace(trained, training=trained.training | {"criterion": criterion})
