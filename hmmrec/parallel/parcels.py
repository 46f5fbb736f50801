"""Functions, items and results as they travel between a run and its workers."""

import io
import pickle
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import cloudpickle

from hmmrec.parallel.executor import Resident

_MOST_OPEN = 4
_opened: OrderedDict[str, Any] = OrderedDict()  # on a worker
_opening = threading.RLock()


class Sender:
    """`post` makes bytes available to workers, and returns what stands for them in a task."""

    def __init__(self, post: Callable[[bytes], Any]) -> None:
        self._post, self._residents = post, WeakKeyDictionary[Resident, tuple[str, Any]]()

    def parcels_of(self, function: Callable[..., Any]) -> tuple[str, dict[str, Any]]:
        """The name of the function's parcel; and by name, that one and those of the residents that it holds."""
        parcels = {}

        def name_of(resident: Resident) -> str:
            if resident not in self._residents:
                self._residents[resident] = uuid.uuid4().hex, self._post(packed(resident))
            name, parcels[name] = self._residents[resident]
            return name

        parcels[name := uuid.uuid4().hex] = self._post(packed(function, name_of))
        return name, parcels


def opened(name: str, parcels: Mapping[str, bytes]) -> Any:
    """A worker unpacks each parcel once, so that what it builds from it serves all its tasks."""
    with _opening:
        if name not in _opened:
            unpickler: Any = _Unpacker(io.BytesIO(parcels[name]))
            unpickler.parcels = parcels
            _opened[name] = unpickler.load()
        _opened.move_to_end(name)
        while len(_opened) > _MOST_OPEN:
            _opened.popitem(last=False)
        return _opened[name]


def packed(value: Any, name_of: Callable[[Resident], str] | None = None) -> bytes:
    packer: Any = (_Packer if name_of is None else _NamingPacker)(file := io.BytesIO())
    packer.name_of = name_of
    packer.dump(value)
    return file.getvalue()


class _Packer(cloudpickle.Pickler):
    """Caches stay behind, and paths become absolute, since a worker has a working folder of its own."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):
            return Path, (str(value.absolute()),)
        if isinstance(value, threading.local):
            return threading.local, ()
        if caches := _caches_of(type(value)):  # type: ignore[arg-type]
            make, arguments, state, *_ = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
            return make, arguments, state and {name: own for name, own in state.items() if name not in caches}
        return super().reducer_override(value)


class _NamingPacker(_Packer):
    def persistent_id(self, value: Any) -> str | None:
        return self.name_of(value) if isinstance(value, Resident) else None


class _Unpacker(pickle.Unpickler):
    parcels: Mapping[str, bytes]

    def persistent_load(self, name: str) -> Any:
        return opened(name, self.parcels)


@cache
def _caches_of(kind: type) -> frozenset[str]:
    ours = (base for base in kind.__mro__ if base.__module__.startswith("hmmrec."))
    return frozenset(name for base in ours for name, own in vars(base).items() if isinstance(own, cached_property))
