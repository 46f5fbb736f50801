"""A model as a JSON description and named plain arrays: the stored format. Nothing in it is code."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from hmmrec.emissions.bernoulli import BernoulliMixtures
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.features.frontend import FrontEnd
from hmmrec.features.lines import FeatureOptions, LineFrontEnd
from hmmrec.features.projection import Projection
from hmmrec.features.sequences import SequenceFrontEnd, SequenceOptions
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree import Tree
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lm.language import Language
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.calibration import Calibration
from hmmrec.model.record import Model
from hmmrec.neural.network import Network
from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.seq2seq.options import TranslatorOptions
from hmmrec.neural.seq2seq.translator import Translator
from hmmrec.neural.video.network import ClipNetwork
from hmmrec.neural.video.options import ClipOptions
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.glosses import Glosses
from hmmrec.text.normalisation import Normalisation
from hmmrec.text.units import Inventory, Unit

FORMAT_VERSION = 2
NETWORK = "network."  # starts the names of the arrays that are a network's weights
Arrays = Mapping[str, np.ndarray]
FAMILIES: dict[str, Any] = {
    "gaussian": GaussianMixtures,
    "bernoulli": BernoulliMixtures,
    "tandem": GaussianMixtures,
    "hybrid": ScaledPosteriors,
}
# Under the name of its attribute of a model: a network's type, that of its options, and how its weights' names start.
_NETWORKS: dict[str, tuple[Any, Any, str]] = {
    "network": (Network, NetworkOptions, ""),
    "video": (ClipNetwork, ClipOptions, "video/"),
    "translator": (Translator, TranslatorOptions, "translator/"),
}


def encode(model: Model) -> tuple[dict[str, Any], Arrays]:
    front_end, visual = model.front_end, model.visual
    description = {
        "kind": model.hmm_kind,
        "direction": model.inventory.direction,
        "normalisation": asdict(model.normalisation),
        **_front_end_entries(front_end),
        "splices": [projection.offsets for projection in front_end.projections],
        "search": asdict(model.search),
        "second_pass": model.second_pass,
        "lm_unit": model.language.unit,
        "training": model.training,
        "units": model.inventory.units,
        "questions": visual.tree.names,
    }
    parts = {"topology": visual.topology, "tree": visual.tree, "visual": visual, "emissions": visual.emissions}
    parts |= {"adapted": model.adapted, "calibration": model.calibration, "model": model, "front_end": front_end}
    parts |= {f"projection{number}": projection for number, projection in enumerate(front_end.projections)}
    arrays = {
        f"{name}.{field}": value
        for name, part in parts.items()
        if part is not None
        for field, value in _field_values(part).items()
        if isinstance(value, np.ndarray)
    }
    if isinstance(visual.emissions, ScaledPosteriors):
        description["alpha"] = visual.emissions.alpha
    for name, (_, _, prefix) in _NETWORKS.items():
        if network := getattr(model, name):
            own = {key: value for key, value in _field_values(network).items() if key not in ("options", "weights")}
            description[name] = own | asdict(network.options)
            arrays |= {NETWORK + prefix + key: network.weights[key] for key in sorted(network.weights)}
    language = model.language
    return description, arrays | ngram_arrays("lm", language.ngrams) | ngram_arrays("spelling", language.spelling)


def ngram_arrays(name: str, lm: NgramModel | None) -> dict[str, np.ndarray]:
    if lm is None:
        return {}
    arrays = {f"{name}.{field}": getattr(lm, field) for field in ("keys", "log_probabilities", "log_backoffs")}
    return arrays | {f"{name}_tokens": np.frombuffer("\n".join(lm.tokens).encode(), np.uint8)}


def decode(description: Mapping[str, Any], arrays: Arrays) -> Model:
    def part(name: str) -> dict[str, Any]:
        return {key.removeprefix(f"{name}."): arrays[key] for key in arrays if key.startswith(f"{name}.")}

    def ngrams(name: str) -> NgramModel:
        return NgramModel(tuple(arrays[f"{name}_tokens"].tobytes().decode().split("\n")), **part(name))

    projections = tuple(
        Projection(**part(f"projection{number}"), offsets=tuple(offsets))
        for number, offsets in enumerate(description["splices"])
    )
    tree = Tree(**part("tree"), names=tuple(description["questions"]))
    scale = {"alpha": float(description["alpha"])} if description["kind"] == "hybrid" else {}
    emissions, signs = FAMILIES[description["kind"]](**part("emissions"), **scale), "sequences" in description
    network, video, translator = (_network(name, description, part("network")) for name in _NETWORKS)
    front_end: FrontEnd[Any]
    if signs:
        options, rate = SequenceOptions(**description["sequences"]), float(description["frames_per_row"])
        front_end = SequenceFrontEnd(options, rate, **part("front_end"), video=video)
    else:
        binary, rate = description["kind"] == "bernoulli", float(description["frames_per_stroke"])
        front_end = LineFrontEnd(FeatureOptions(**description["features"]), rate, binary)
    return Model(
        Normalisation(**description["normalisation"]),
        (Glosses if signs else Inventory)(
            description["direction"], tuple(Unit(*unit) for unit in description["units"])
        ),
        replace(front_end, projections=projections, network=network),
        VisualModel(Topology(**part("topology")), tree, **part("visual"), emissions=emissions),
        Language(ngrams("lm"), description["lm_unit"], ngrams("spelling") if "spelling_tokens" in arrays else None),
        SearchOptions(**description["search"]),
        bool(description["second_pass"]),
        GaussianMixtures(**part("adapted")) if part("adapted") else None,
        **part("model"),
        calibration=Calibration(**part("calibration")),
        translator=translator,
        training=dict(description["training"]),
    )


def checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for key, array in arrays.items():
        digest.update(f"{key}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()[:16]


def _front_end_entries(front_end: FrontEnd[Any]) -> dict[str, Any]:
    if isinstance(front_end, SequenceFrontEnd):
        return {"sequences": asdict(front_end.options), "frames_per_row": front_end.frames_per_row}
    assert isinstance(front_end, LineFrontEnd)
    return {"features": asdict(front_end.options), "frames_per_stroke": front_end.frames_per_stroke}


def _network(name: str, description: Mapping[str, Any], weights: Arrays) -> Any:
    if name not in description:
        return None
    (kind, options, prefix), entries = _NETWORKS[name], dict(description[name])
    shape = options(**{field.name: entries.pop(field.name) for field in fields(options)})
    own = {
        key.removeprefix(prefix): array for key, array in weights.items() if "".join(key.rpartition("/")[:2]) == prefix
    }
    return kind(shape, **entries, weights=own)


def _field_values(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
