"""Which tokens the language model has: what the user or a starting model says, or what reads dev best."""

import logging
from dataclasses import replace

import regex

from hmmrec.lm.language import Language, LanguageUnit
from hmmrec.lm.workshop import Workshop
from hmmrec.model.record import Model
from hmmrec.spool import Spool
from hmmrec.text.units import Inventory
from hmmrec.training.language_model import build_language
from hmmrec.training.lines import Lines
from hmmrec.training.run import Run, timed

log = logging.getLogger(__name__)
_LARGE, _ACTIVE_IF_LARGE = 1_000_000, 1000  # with that many n-grams, far more histories compete


def first_language(run: Run, inventory: Inventory) -> Language:
    """Stands in until the visual model is ready. Outside text is read now, so that its faults show early."""
    run.outside(inventory)
    unit: LanguageUnit = "gloss" if inventory.signs else "char"
    return build_language(unit, [line.text for line in run.job.lines[:100]], run.config.lm, None, None)


def best_language(run: Run, model: Model) -> Model:
    if not (run.config.lm.spell or run.job.signs or run.config.lm.unit == "char" or "beam" in run.job.fixed):
        model = replace(model, search=model.search.for_closed_vocabulary())
    model = _with_best_units(run, model)
    inherited = run.job.start and run.job.start.language is model.language
    if len(model.language.ngrams.keys) < _LARGE or inherited or "max_active" in run.job.fixed:
        return model
    return replace(model, search=replace(model.search, max_active=max(model.search.max_active, _ACTIVE_IF_LARGE)))


def _with_best_units(run: Run, model: Model) -> Model:
    units = _candidates(run)
    languages = (language_of(run, unit, run.job.lines, model.inventory) for unit in units)
    if len(units) == 1 or not (run.job.dev and run.config.tune and (dev := run.dev_set(model)).lines):
        return replace(model, language=next(languages))

    def errors(language: Language) -> float:
        wer, cer = dev.error_rates(dev.passes(replace(model, language=language)), dev.quick(model.search))
        log.info("%s tokens: dev WER %.2f%%, CER %.2f%%", language.unit, wer, cer)
        return wer * cer  # a share of the word errors is worth the same share of the character errors

    return replace(model, language=min(languages, key=errors))


def language_of(run: Run, unit: LanguageUnit, lines: Lines, inventory: Inventory) -> Language:
    """An inherited language stays as it is, unless there is something to add."""
    start = run.job.start
    inherited = start.language if start and start.language.unit == unit else None
    # Glosses always add their sentences: the starting model may know only isolated signs.
    adds = run.job.texts or inventory.signs or (start and inventory.letters.keys() != start.inventory.letters.keys())
    if inherited and not adds:
        return inherited
    with timed(f"the {unit} model"):
        texts, workshop = Spool(line.text for line in lines), Workshop(run.executor, run.workspace.emptied("n-grams"))
        return build_language(unit, texts, run.config.lm, run.outside(inventory), inherited, workshop)


def _candidates(run: Run) -> list[LanguageUnit]:
    """The first serves if there are no lines to choose on."""
    job, wanted = run.job, run.config.lm.unit
    if job.signs:
        return ["gloss"]
    if wanted != "auto":
        return [wanted]
    if job.start and not job.texts:
        return [job.start.language.unit]
    arabic = any(regex.search(r"\p{Script=Arabic}", line.text) for line in job.lines[:100])
    units: list[LanguageUnit] = ["morph", "word"] if arabic else ["word"]
    first = job.start.language.unit if job.start else units[0] if job.texts else "char"
    return list(dict.fromkeys([first, *units, "char"]))
