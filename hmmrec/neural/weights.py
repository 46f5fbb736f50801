"""Named arrays as safetensors, a format that holds no code."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
lazy from safetensors import SafetensorError
lazy from safetensors.numpy import load, save

from hmmrec.neural.registry import require_torch


def weights_as_bytes(weights: Mapping[str, np.ndarray]) -> bytes:
    return save({name: np.asarray(array, order="C") for name, array in weights.items()})


def read_weights(path: Path) -> dict[str, np.ndarray]:
    """In the order of their names. Raises OSError or ValueError if the file is not sound."""
    require_torch()
    try:
        return dict(sorted(load(path.read_bytes()).items()))
    except SafetensorError as error:
        raise ValueError(f"{path.name}: {error}") from error
