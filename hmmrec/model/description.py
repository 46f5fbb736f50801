"""A model in words, for `hmmrec info`."""

from collections.abc import Container, Iterator
from dataclasses import asdict

from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.record import Model
from hmmrec.options import Options
from hmmrec.text.units import SPACE


def describe(model: Model) -> Iterator[str]:
    visual, language, inventory = model.visual, model.language, model.inventory
    letters = list(inventory.letters)[SPACE + 1 :]
    rows = {
        "kind": model.kind,
        "direction": "in time"
        if inventory.signs
        else {"rtl": "right to left", "ltr": "left to right"}[inventory.direction],
        "normalisation": _listed(model.normalisation),
        "glosses" if inventory.signs else "letters": f"{len(letters)}: {' '.join(letters)}",
        "units": f"{len(inventory)}, of {visual.topology.lengths.min()} to {visual.topology.lengths.max()} states",
        "front end": _listed(model.front_end.options),
        "tied states": f"{visual.tree.states}, from {len(visual.topology.unit_of_slot)} without context",
        **_emission_rows(model),
        "second pass": "CMLLR for each named writer" if model.writer_model else "none",
        "language model": _sized(language.unit, language.ngrams),
        **({"unknown words": _sized("spelled by a char", language.spelling)} if language.spelling else {}),
        "search": _listed(model.search, () if model.translator else ("sentences", "hmm_weight")),
        **model.training,
    }
    return (f"{name + ':':<16}{value}" for name, value in rows.items())


def describe_tree(model: Model) -> Iterator[str]:
    topology = model.visual.topology
    for slot, (unit, position) in enumerate(zip(topology.unit_of_slot, topology.position_of_slot)):
        label = f"{model.inventory.units[unit]} [{position + 1}/{topology.lengths[unit]}]"
        yield from model.visual.tree.describe(slot, "after" if topology.in_tail[slot] else "before", label)


def _emission_rows(model: Model) -> dict[str, str]:
    rows, emissions = {}, model.visual.emissions
    for name, stored in {"video": model.video, "Transformer": model.translator}.items():
        if stored:
            rows[name] = f"{stored.size} weights; {_listed(stored.options)}"
    if network := model.network:
        rows["network"] = f"{network.size} weights; {_listed(network.options)}"
        rows["network gives"] = f"its {network.output}, {network.outputs} numbers a frame"
    if isinstance(emissions, ScaledPosteriors):
        return rows | {"alpha": f"{emissions.alpha:g}"}
    mixtures = model.visual.mixtures
    return rows | {"components": f"{len(mixtures.priors)}, of {mixtures.dimensions} dimensions"}


def _sized(unit: str, lm: NgramModel) -> str:
    return f"{unit} {lm.order}-gram, {len(lm.tokens)} tokens, {len(lm.keys) - 1} n-grams"


def _listed(options: Options, unused: Container[str] = ()) -> str:
    return ", ".join(f"{name} {value}" for name, value in asdict(options).items() if name not in unused)
