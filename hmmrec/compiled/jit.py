"""Decorators that compile inner loops, the same way everywhere.

Compiled code releases the GIL and runs without Numba's reference counting, which would otherwise cost more than
the search itself. So it cannot allocate: callers pass every buffer.
"""

import functools
import logging
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import event

log = logging.getLogger(__name__)
_SETTINGS = {"error_model": "numpy", "_nrt": False}
# Casts for kernels. There, annotations such as `float` name a kind of number, and Numba infers its width.
float32: Any = np.float32
int32: Any = np.int32
int64: Any = np.int64


def kernel(function: Callable[..., Any]) -> Any:
    """A loop that Python calls; compiled on first use and cached on disk."""
    return numba.njit(nogil=True, cache=True, no_cfunc_wrapper=True, **_SETTINGS)(_versioned(function))


def inline(function: Callable[..., Any]) -> Any:
    """A part of a kernel, merged into its callers."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_SETTINGS)(function)


@functools.cache
def callback(function: Callable[..., None], signature: Any) -> Any:
    """A loop that kernels call through its `.address`, so that they need not be compiled once for each."""
    return numba.cfunc(signature, cache=True, **_SETTINGS)(_versioned(function))


def _versioned(function: Callable[..., Any]) -> Callable[..., Any]:
    # Numba's cache watches a kernel's own file only. The name makes it miss when merged-in parts change too.
    function.__qualname__ = f"{function.__name__}_{_source_digest(function.__module__):08x}"
    return function


@functools.cache
def _source_digest(module_name: str) -> int:
    module = sys.modules[module_name]
    used = set()
    for value in list(vars(module).values()):
        if isinstance(value, ModuleType):
            used.add(value.__name__)
        elif hasattr(value, "py_func") or hasattr(value, "_fields") or value is inline or value is kernel:
            used.add(value.__module__)
    digest = zlib.crc32(Path(str(module.__file__)).read_bytes())
    for name in sorted(used - {module_name}):
        if name.startswith("hmmrec."):
            digest = zlib.crc32(_source_digest(name).to_bytes(4), digest)
    return digest


class _Announcer(event.Listener):
    """Says why the first run is slow."""

    announced = False

    def on_start(self, compilation: Any) -> None:
        if not self.announced and compilation.data["dispatcher"].py_func.__module__.startswith("hmmrec."):
            self.announced = True
            log.info("compiling inner loops for this CPU; this happens once and takes under a minute")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
