"""Networks. This is the only package that imports torch, and `network` and `options` wait until they need it."""

from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.registry import register_encoder

__all__ = ["NetworkOptions", "register_encoder"]
