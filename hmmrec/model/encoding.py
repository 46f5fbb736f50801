"""A model as a JSON description and named plain arrays: the stored format. Nothing in it is code."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from hmmrec.emissions.bernoulli import BernoulliMixtures
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.features.frontend import FeatureOptions, FrontEnd
from hmmrec.features.projection import Projection
from hmmrec.hmm.topology import Topology
from hmmrec.hmm.tree import Tree
from hmmrec.hmm.visual_model import VisualModel
from hmmrec.lm.language import Language
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.calibration import Calibration
from hmmrec.model.record import Model
from hmmrec.neural.network import Network
from hmmrec.neural.options import NetworkOptions
from hmmrec.search.decoder import SearchOptions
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


def encode(model: Model) -> tuple[dict[str, Any], Arrays]:
    front_end, visual = model.front_end, model.visual
    description = {
        "kind": model.kind,
        "direction": model.inventory.direction,
        "normalisation": asdict(model.normalisation),
        "features": asdict(front_end.options),
        "frames_per_stroke": front_end.frames_per_stroke,
        "splices": [projection.offsets for projection in front_end.projections],
        "search": asdict(model.search),
        "second_pass": model.second_pass,
        "lm_unit": model.language.unit,
        "training": model.training,
        "units": model.inventory.units,
        "questions": visual.tree.names,
    }
    parts = {"topology": visual.topology, "tree": visual.tree, "visual": visual, "emissions": visual.emissions}
    parts |= {"adapted": model.adapted, "calibration": model.calibration, "model": model}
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
    if network := model.network:
        description["network"] = {"inputs": network.inputs, "output": network.output, **asdict(network.options)}
        arrays |= {NETWORK + name: network.weights[name] for name in sorted(network.weights)}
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
    options, binary = FeatureOptions(**description["features"]), description["kind"] == "bernoulli"
    tree = Tree(**part("tree"), names=tuple(description["questions"]))
    scale = {"alpha": float(description["alpha"])} if description["kind"] == "hybrid" else {}
    emissions, network = FAMILIES[description["kind"]](**part("emissions"), **scale), None
    if description["kind"] in ("tandem", "hybrid"):
        shape = dict(description["network"])
        inputs, output = shape.pop("inputs"), shape.pop("output")
        network = Network(NetworkOptions(**shape), inputs, part("network"), output)
    return Model(
        Normalisation(**description["normalisation"]),
        Inventory(description["direction"], tuple(Unit(*unit) for unit in description["units"])),
        FrontEnd(options, float(description["frames_per_stroke"]), binary, projections, network),
        VisualModel(Topology(**part("topology")), tree, **part("visual"), emissions=emissions),
        Language(ngrams("lm"), description["lm_unit"], ngrams("spelling") if "spelling_tokens" in arrays else None),
        SearchOptions(**description["search"]),
        bool(description["second_pass"]),
        GaussianMixtures(**part("adapted")) if part("adapted") else None,
        **part("model"),
        calibration=Calibration(**part("calibration")),
        training=dict(description["training"]),
    )


def checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for key, array in arrays.items():
        digest.update(f"{key}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()[:16]


def _field_values(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
