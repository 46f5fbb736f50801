"""The options of a run: the defaults, what `--from` hands down, and what the user sets."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from hmmrec.errors import HmmrecError
from hmmrec.model.record import Model
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.bidi import main_direction
from hmmrec.training.config import Config, first_search
from hmmrec.training.lines import Transcribed

# What a starting model has already settled: always, and if it is adapted rather than just lending its alignments.
_SETTLED = ("direction", "text", "features.frames_per_letter", "hmm.states", "hmm.frames_per_state")
_SETTLED_IF_ADAPTED = (
    "features",
    "network",
    "neural.tandem",
    "neural.frames_per_state",
    *(f"hmm.{name}" for name in ("context", "questions", "classes", "leaves", "components")),
    *(f"transforms.{name}" for name in ("lda", "splice", "splice_step", "dimensions")),
)
_SETTLED_BY_ITS_LM = ("lm.order", "lm.spell", "lm.ngrams", "lm.vocabulary")


def options_for(start: Model | None, table: Mapping[str, Any], has_text: bool) -> Config:
    if start is None:
        return _with_defaults_of_kind(Config(), table)
    inherited = Config().updated(
        {
            "kind": start.kind,
            "direction": start.inventory.direction,
            "text": start.normalisation,
            "features": start.front_end.options,
            "transforms": {"cmllr": start.second_pass},
            "lm": {"spell": start.language.unit == "char" or start.language.spelling is not None},
            "network": start.network.options if start.network else {},
        }
    )
    options = inherited.updated(table)
    adapted, same_lm = options.kind == inherited.kind, not has_text and options.lm.unit in ("auto", start.language.unit)
    for name in (*_SETTLED, *_SETTLED_IF_ADAPTED * adapted, *_SETTLED_BY_ITS_LM * same_lm):
        if _value(options, name) != _value(inherited, name):
            raise HmmrecError(f"the starting model settles the option {name}; leave it out, or train from scratch")
    if adapted:
        return _with_defaults_of_kind(inherited, table, start.search)
    return _with_defaults_of_kind(inherited, table)


def check_direction(start: Model, lines: Sequence[Transcribed]) -> None:
    direction = start.inventory.direction
    if (found := main_direction((line.text for line in lines), direction)) != direction:
        raise HmmrecError(f"the starting model reads {direction}, but the corpus is mostly {found}; train from scratch")


def _value(options: Config, name: str) -> Any:
    section, _, key = name.partition(".")
    value = asdict(options)[section]
    return value[key] if key else value


def _with_defaults_of_kind(base: Config, table: Mapping[str, Any], search: SearchOptions | None = None) -> Config:
    asked = base.updated(table)
    base = base.updated({"search": search or first_search(asked.kind)})
    if asked.kind == "hybrid" and "criterion" in table:
        base = base.updated({"neural": {"sequence": "none" if asked.criterion == "ml" else asked.criterion}})
    return base.updated(table)
