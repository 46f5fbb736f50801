"""Starting a 3D-ResNet from the weights of torchvision's `r3d_18`, or of a 2D ResNet-18."""

import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
lazy from huggingface_hub import hf_hub_download
lazy from safetensors.torch import load_file

from hmmrec.errors import HmmrecError
from hmmrec.neural.video.network import ClipNetwork
from hmmrec.neural.video.options import ClipOptions

HUB_MODEL = "timm/resnet18.a1_in1k"
_KINETICS = {"mean": [0.43216, 0.394666, 0.37645], "deviation": [0.22803, 0.22145, 0.216989]}


def pretrained(name: str, options: ClipOptions) -> ClipNetwork:
    """`name` is a file, or HUB_MODEL, which is fetched."""
    found = _read(_fetched() if name == HUB_MODEL and not Path(name).exists() else Path(name))
    flat = "conv1.weight" in found
    network = ClipNetwork(options, pool=flat).untrained()
    weights = {**network.weights} | (
        {} if flat else {key: np.array(value, np.float32) for key, value in _KINETICS.items()}
    )
    for key, own in network.weights.items():
        if key not in _KINETICS and not key.endswith("num_batches_tracked"):
            if (given := found.get(_flat_name(key) if flat else key)) is None:
                raise HmmrecError(f"{name} holds neither torchvision's r3d_18 nor a ResNet-18: it lacks {key}")
            weights[key] = _inflated(given, own.shape[2], key) if flat and own.ndim == 5 and given.ndim == 4 else given
            if weights[key].shape != own.shape:
                raise HmmrecError(f"{name} does not fit a network of video.width {options.width}: see {key}")
    if any(re.match(r"layer\d\.2\.", key) for key in found):
        raise HmmrecError(f"{name} holds a ResNet of more than 18 layers")
    return replace(network, weights=weights)


def _flat_name(key: str) -> str:
    key = re.sub(r"^stem", "conv1", key)
    return re.sub(r"conv(\d)\.1\.", r"bn\1.", re.sub(r"(conv\d)\.0\.", r"\1.", key))


def _inflated(weight: np.ndarray, taps: int, key: str) -> np.ndarray:
    """A still clip gets the 2D network's features. A layer that halves the frames takes their mean."""
    shares = [1] if taps == 1 else [0, 0.5, 0.5] if re.match(r"layer[234]\.0\.conv1", key) else [0, 1, 0]
    return weight[:, :, None] * np.array(shares, np.float32)[:, None, None]


def _fetched() -> Path:
    if not find_spec("huggingface_hub"):
        raise HmmrecError(f"fetching {HUB_MODEL} needs the extra `neural`; run: pip install '.[neural]'")
    try:
        return Path(hf_hub_download(HUB_MODEL, "model.safetensors"))
    except Exception as error:  # the hub's client and its transport have no common type of exception
        raise HmmrecError(f"cannot fetch {HUB_MODEL}: {str(error).splitlines()[0]}") from error


def _read(path: Path) -> dict[str, np.ndarray]:
    if not path.is_file():
        raise HmmrecError(f"video.weights: {path} is no file, no model and not {HUB_MODEL}")
    try:
        safe = path.suffix.lower() == ".safetensors"
        tensors = load_file(path) if safe else torch.load(path, "cpu", weights_only=True)
        return {key: tensor.detach().float().numpy() for key, tensor in tensors.items()}
    except Exception as error:  # damage shows as many types of exception
        raise HmmrecError(f"{path} is not a plain table of weights, as safetensors or torch.save writes") from error
