"""Networks. This is the only package that imports torch, and what a model holds waits until it needs it."""

from hmmrec.neural.options import NetworkOptions
from hmmrec.neural.registry import register_encoder

__all__ = ["NetworkOptions", "register_encoder"]
