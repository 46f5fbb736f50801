"""Encoders by name. A model stores only the name, so loading one never chooses code to run."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from hmmrec.errors import HmmrecError
from hmmrec.neural.options import FittingOptions, NetworkOptions
lazy from hmmrec.neural import encoders
lazy from hmmrec.neural.tensors import device_named

_USERS: dict[str, Callable[[NetworkOptions], Any]] = {}
_OURS = {"mlp": "Mlp", "blstm": "Blstm", "transformer": "Transformer"}


def register_encoder[Factory: Callable[[NetworkOptions], Any]](name: str) -> Callable[[Factory], Factory]:
    """Decorates a `torch.nn.Module` class, or any function from `NetworkOptions` to a module.

    The module maps `(steps, lengths)` to a tensor of the shape of `steps`, which is batch x time x `options.width`.
    """
    if name in _OURS:
        raise HmmrecError(f"{name!r} is one of hmmrec's own encoders; choose another name")

    def register(factory: Factory) -> Factory:
        _USERS[name] = factory
        return factory

    return register


def users_encoders() -> dict[str, Callable[[NetworkOptions], Any]]:
    return dict(_USERS)


def encoder_named(name: str) -> Callable[[NetworkOptions], Any]:
    require_torch()
    if name in _OURS:
        return getattr(encoders, _OURS[name])
    if name not in _USERS:
        raise HmmrecError(
            f"there is no encoder {name!r}, only {', '.join([*_OURS, *_USERS])}; if it is your own, import the file "
            "that registers it, or name that file: hmmrec --plugin FILE.py ..."
        )
    return _USERS[name]


def check_network(encoder: str, fitting: FittingOptions) -> None:
    """Find a mistyped name now, not minutes into a run."""
    encoder_named(encoder)
    device_named(fitting.device)


def require_torch() -> None:
    if not all(map(find_spec, ("torch", "safetensors"))):
        raise HmmrecError("neural models need the extra `neural`; in hmmrec's clone, run: pip install '.[neural]'")
