"""The stage of MPE and boosted MMI: rounds of fresh competitors, each with a few passes over them."""

import logging
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hmmrec.emissions.update import following
from hmmrec.errors import HmmrecError
from hmmrec.model.record import Model
from hmmrec.recognizer.passes import Passes
from hmmrec.search.graph import compile_graph
from hmmrec.training.competitors import competitor_search, weak_language
from hmmrec.training.criteria import Criterion
from hmmrec.training.extraction import Extraction
from hmmrec.training.lines import Lines, sample
from hmmrec.training.run import Run

log = logging.getLogger(__name__)
_FEATURES = "competitors"
_ROUND_LETTERS, _MOST_COPIES = 60_000, 4
_ROUNDS_WITH_DEV, _ROUNDS_WITHOUT, _PATIENCE = 5, 2, 2
_SHARPENING = 1.15
_WEAK_LETTERS = 2_000_000


def discriminate(run: Run, start: Model) -> Model:
    """Dev picks the best round, or the start. Lines that were held out have been trained on, and cannot judge."""
    error_rate = _judge(run, start) if run.job.dev and not run.job.held_out and run.config.tune else None
    rounds = run.config.discriminative.rounds or (_ROUNDS_WITH_DEV if error_rate else _ROUNDS_WITHOUT)
    lines = run.job.all_lines
    parts = min(max(lines.letters // _ROUND_LETTERS, 1), rounds)  # a large corpus is shared out among the rounds
    model, best, chosen, lowest = start, start, 0, error_rate(start) if error_rate else 0.0
    for number in range(1, rounds + 1):
        log.info("%s, round %d of %d", run.config.criterion, number, rounds)
        model = _kept_round(run, number, start, model, lines[(number - 1) % parts :: parts])
        if not error_rate:
            best, chosen = model, number
            continue
        rate, model = min(((error_rate(way), way) for way in _rescaled(run, model)), key=lambda pair: pair[0])
        if rate < lowest:
            best, chosen, lowest = model, number, rate
        elif number - chosen >= _PATIENCE:
            break
    if not chosen:
        log.info("no round reads dev better, so the visual model stays as it was")
        return start
    return replace(best, training=best.training | {"criterion": f"{run.config.criterion}, to round {chosen}"})


def _kept_round(run: Run, number: int, start: Model, model: Model, lines: Lines) -> Model:
    made = run.workspace.part(f"round-{number}", lambda: _round(run, start, model, lines))
    return replace(model, visual=made.visual, adapted=made.adapted)


def _round(run: Run, start: Model, model: Model, lines: Lines) -> Model:
    """A model reads the lines that it has seen too well, so the lattices are of new copies."""
    name, options, emissions = run.config.criterion, run.config.discriminative, model.visual.mixtures
    assert name in ("mpe", "bmmi")
    copies = min(-(-_ROUND_LETTERS // lines.letters), _MOST_COPIES) if options.distortion else 0
    draw = zlib.crc32(emissions.means.tobytes()) | 1  # new even if the model comes from an earlier run
    extraction = Extraction(model.front_end, model.inventory, model.visual.topology, copies, options.distortion, draw)
    run.extract(_FEATURES, lines, extraction)
    trainer, prior = run.trainer(_FEATURES), start.visual.mixtures
    weak = weak_language([line.text for line in sample(run.job.all_lines, _WEAK_LETTERS)], model.inventory, options)
    search = competitor_search(model, weak, options)
    written = run.executor.map(search.write, trainer.batches, "making lattices")
    if not (batches := [batch for done, batch in zip(written, trainer.batches) if done]):
        raise HmmrecError("no line could be aligned with its transcript")

    criterion = Criterion(name, options.gamma, options.boost, model.search, search.halves)
    for _ in range(options.passes):
        found = run.executor.sum(partial(criterion.of_batch, emissions), batches, name)
        log.debug("%s loss: %.4f a letter", name, found.loss / found.letters)
        emissions = trainer.rule.discriminate(emissions, found.numerator, found.denominator, prior, options.i_smoothing)
    # The second pass's Gaussians are the same components a little moved, so they can take the same steps.
    adapted = start.adapted and following(start.adapted, prior, emissions)
    return replace(model, visual=replace(model.visual, emissions=emissions), adapted=adapted)


def _rescaled(run: Run, model: Model) -> list[Model]:
    """Training draws the scores further apart, and the language model's weight may have to follow."""
    if "lm_scale" in run.job.fixed:
        return [model]
    scale = min(round(_SHARPENING * model.search.lm_scale, 3), 1e3)
    return [model, replace(model, search=replace(model.search, lm_scale=scale))]


def _judge(run: Run, start: Model) -> Callable[[Model], float] | None:
    """Dev's CER, in the second pass if there is one. The writers' transforms are found once."""
    dev = run.dev_set(start)
    if not dev.lines:
        return None
    graph = compile_graph(start.language, start.inventory)
    if start.writer_model is not None:
        dev = dev.fitted_to_writers(Passes(start, graph), start.search)

    def error_rate(model: Model) -> float:
        rate = dev.error_rates(Passes(model, graph), dev.quick(model.search))[1]
        log.info("dev %s %.2f%% with LM scale %g", run.measure, rate, model.search.lm_scale)
        return rate

    return error_rate
