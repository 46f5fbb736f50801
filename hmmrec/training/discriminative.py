"""The stages of MPE and boosted MMI: lattices of competitors, made once, and then passes over them."""

import logging
import shutil
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from hmmrec.emissions.update import following
from hmmrec.errors import HmmrecError
from hmmrec.hmm.halves import build_halves
from hmmrec.model.record import Model
from hmmrec.recognizer.language import Graphs
from hmmrec.recognizer.passes import Passes
from hmmrec.search.graph import compile_graph
from hmmrec.training.competitors import competitor_search
from hmmrec.training.criteria import Criterion
from hmmrec.training.extraction import Extraction
from hmmrec.training.lines import letters_in
from hmmrec.training.run import Run

log = logging.getLogger(__name__)
_FEATURES = "competitors"
_LEAST_LETTERS, _MOST_COPIES = 60_000, 4
_PASSES_WITH_DEV, _PASSES_WITHOUT, _PATIENCE = 10, 4, 2


def competitors(run: Run, model: Model) -> Model:
    """A model reads its own training lines too well, so the lattices are of copies that it has never seen."""
    options, lines = run.config.discriminative, run.job.all_lines
    copies = min(-(-_LEAST_LETTERS // letters_in(lines)), _MOST_COPIES) if options.distortion else 0
    draw = zlib.crc32(model.visual.emissions.means.tobytes()) | 1  # so that a second run gets other copies again
    extraction = Extraction(model.front_end, model.inventory, model.visual.topology, copies, options.distortion, draw)
    run.extract(_FEATURES, lines, extraction)
    search, batches = competitor_search(model, [line.text for line in lines], options), run.trainer(_FEATURES).batches
    written = list(run.executor.map(search.write, batches, "making lattices"))
    if not any(written):
        raise HmmrecError("no line could be aligned with its transcript")
    for batch, has_lattices in zip(batches, written):
        if not has_lattices:
            shutil.rmtree(batch.shard.folder)
    return model


def passes(run: Run, start: Model) -> Model:
    """Dev picks the best pass, or the start. Lines that were held out have been trained on, and cannot judge."""
    error_rate = _judge(run, start) if run.job.dev and not run.job.held_out and run.config.tune else None
    best, chosen, lowest = start, 0, error_rate(start) if error_rate else 0.0
    most = run.config.discriminative.passes or (_PASSES_WITH_DEV if error_rate else _PASSES_WITHOUT)
    for number, model in enumerate(islice(_after_each_pass(run, start), most), 1):
        if not error_rate:
            best, chosen = model, number
        elif (rate := error_rate(model)) < lowest:
            best, chosen, lowest = model, number, rate
        elif number - chosen >= _PATIENCE:
            break
    if not chosen:
        log.info("no pass reads dev better, so the visual model stays as it was")
        return start
    return replace(best, training=best.training | {"criterion": f"{run.config.criterion}, {chosen} passes"})


def _after_each_pass(run: Run, start: Model) -> Iterator[Model]:
    config, trainer, prior = run.config, run.trainer(_FEATURES), start.visual.emissions
    assert config.criterion != "ml"
    options, emissions = config.discriminative, prior
    criterion = Criterion(config.criterion, options.gamma, options.boost, start.search, build_halves(start.visual))
    while True:
        found = run.executor.sum(partial(criterion.of_batch, emissions), trainer.batches, config.criterion)
        log.debug("%s loss: %.4f a letter", config.criterion, found.loss / found.letters)
        emissions = trainer.rule.discriminate(emissions, found.numerator, found.denominator, prior, options.i_smoothing)
        # The second pass's Gaussians are the same components a little moved, so they can take the same steps.
        adapted = start.adapted and following(start.adapted, prior, emissions)
        yield replace(start, visual=replace(start.visual, emissions=emissions), adapted=adapted)


def _judge(run: Run, start: Model) -> Callable[[Model], float] | None:
    """Dev's CER, in the second pass if there is one. The writers' transforms are found once."""
    dev, options = run.dev_set(start), start.search
    if not dev.lines:
        return None
    graphs = Graphs(compile_graph(start.language, start.inventory))
    if start.writer_model is not None:
        dev = dev.fitted_to_writers(Passes(start, graphs), options)

    def error_rate(model: Model) -> float:
        rate = dev.error_rates(Passes(model, graphs), dev.quick(options))[1]
        log.info("dev CER %.2f%%", rate)
        return rate

    return error_rate
