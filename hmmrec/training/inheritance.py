"""The options of a run: the defaults, what `--from` hands down, and what the user sets."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from hmmrec.errors import HmmrecError
from hmmrec.model.record import Model
from hmmrec.neural.seq2seq.options import TranslatorOptions
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.bidi import main_direction
from hmmrec.training.config import Config, first_search
from hmmrec.training.lines import Transcribed

# What a starting model has already settled: always, and if it is adapted rather than just lending its alignments.
_SETTLED = (
    *("direction", "text", "features.frames_per_letter", "hmm.states", "hmm.frames_per_state", "sequences"),
    *(f"video.{name}" for name in ("size", "crop", "step", "width")),
)
_SETTLED_IF_ADAPTED = (
    "features",
    "network",
    "neural.tandem",
    *(f"hmm.{name}" for name in ("context", "questions", "classes", "leaves", "components")),
    *(f"transforms.{name}" for name in ("lda", "splice", "splice_step", "dimensions")),
)
_SETTLED_BY_ITS_LM = ("lm.order", "lm.spell", "lm.ngrams", "lm.vocabulary")
_SETTLED_BY_ITS_TRANSFORMER = tuple(f"seq2seq.{field.name}" for field in fields(TranslatorOptions))
# Where the defaults for signing, and for its Transformer, differ from those for lines.
_SIGNS = {
    "hmm": {"frames_per_state": 2.0},
    "network": {"front": "pooled", "width": 128, "bottleneck": 64},
    "neural": {"batch": 24},
}
_SEQ2SEQ = {"neural": {"batch": 32, "learning_rate": 0.002, "pieces": 0.0}}


def options_for(start: Model | None, table: Mapping[str, Any], has_text: bool, signs: bool) -> Config:
    base = Config().updated(_SIGNS if signs else {})
    if start is None:
        return _checked(_with_defaults_of_kind(base, table), signs)
    inherited = base.updated(_handed_down(start))
    options = inherited.updated(table)
    adapted = options.kind == inherited.kind or options.kind == "seq2seq"
    same_lm = not has_text and not signs and options.lm.unit in ("auto", start.language.unit)
    settled = (*_SETTLED, *_SETTLED_IF_ADAPTED * adapted, *_SETTLED_BY_ITS_LM * same_lm)
    for name in (*settled, *_SETTLED_BY_ITS_TRANSFORMER * (start.kind == "seq2seq")):
        if _value(options, name) != _value(inherited, name):
            raise HmmrecError(f"the starting model settles the option {name}; leave it out, or train from scratch")
    return _checked(_with_defaults_of_kind(inherited, table, start.search if adapted else None), signs)


def _handed_down(start: Model) -> dict[str, Any]:
    signs, language = start.inventory.signs, start.language
    return {
        "kind": start.kind,
        "direction": start.inventory.direction,
        "text": start.normalisation,
        "sequences" if signs else "features": start.front_end.options,
        "transforms": {"cmllr": start.second_pass} if start.hmm_kind != "hybrid" else {},
        "lm": {"order": language.ngrams.order}
        if signs
        else {"spell": language.unit == "char" or bool(language.spelling)},
        "network": start.network.options if start.network else {},
        "neural": {"tandem": start.network.output} if start.network and start.hmm_kind == "tandem" else {},
        "video": asdict(start.video.options) if start.video else {},
        "seq2seq": asdict(start.translator.options) if start.translator else {},
    }


def _checked(options: Config, signs: bool) -> Config:
    faults = {
        "a seq2seq model reads signing: videos, folders of frames or .npy files": options.kind == "seq2seq"
        and not signs,
        "a Bernoulli model reads only line images": options.kind == "bernoulli" and signs,
        'the "conv" front reads only line images': options.network.front == "conv" and signs,
        "the tokens of a language model for signing are glosses": options.lm.unit not in ("auto", "word") and signs,
        "the criterion scst is for seq2seq models": options.criterion == "scst" and options.kind != "seq2seq",
        "a seq2seq model's criterion is ml or scst": options.criterion in ("mpe", "bmmi") and options.kind == "seq2seq",
    }
    if message := next((message for message, applies in faults.items() if applies), None):
        raise HmmrecError(message)
    return options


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
    base = base.updated({"search": search or first_search(asked.kind)}).updated(
        _SEQ2SEQ if asked.kind == "seq2seq" else {}
    )
    if asked.criterion == "scst":  # a model learns nothing from sentences that it reads without fault
        base = base.updated({"neural": {"distortion": 1.5}})
    if asked.kind == "hybrid" and "criterion" in table and asked.criterion != "scst":
        base = base.updated({"neural": {"sequence": "none" if asked.criterion == "ml" else asked.criterion}})
    return base.updated(table)
