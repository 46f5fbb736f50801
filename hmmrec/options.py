"""Frozen option records: their checks, and building them from JSON or TOML tables."""

import dataclasses
import difflib
import typing
from collections.abc import Mapping
from typing import Any, Literal, Self

from hmmrec.errors import HmmrecError


def ranged(default: Any, low: float, high: float) -> Any:
    """A numeric option with its inclusive limits."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclasses.dataclass(frozen=True)
class Options:
    """Checks every field against its annotation and its range."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if typing.get_origin(field.type) is Literal:
                if value not in (choices := typing.get_args(field.type)):
                    raise HmmrecError(f"{field.name} must be one of {', '.join(choices)}, not {value!r}")
                continue
            kinds: tuple[Any, ...] = typing.get_args(field.type) or (field.type,)
            accepted = (*kinds, int) if float in kinds else kinds
            if not isinstance(value, accepted) or (isinstance(value, bool) and bool not in kinds):
                raise HmmrecError(f"{field.name} must be of type {kinds[0].__name__}, not {value!r}")
            if value is not None and "range" in field.metadata:
                low, high = field.metadata["range"]
                if not low <= value <= high:
                    raise HmmrecError(f"{field.name} must be between {low} and {high}, not {value!r}")

    def only[Base: Options](self, base: type[Base]) -> Base:
        """The options of a base class."""
        return base(**{field.name: getattr(self, field.name) for field in dataclasses.fields(base)})

    def updated(self, table: Mapping[str, Any]) -> Self:
        """A copy with the table's values; a nested table updates a nested record."""
        names = [field.name for field in dataclasses.fields(self)]
        changes = {}
        for name, value in table.items():
            if name not in names:
                close = difflib.get_close_matches(name.lower(), names, 1)
                hint = f"did you mean {close[0]!r}?" if close else f"the options here are {', '.join(names)}"
                raise HmmrecError(f"unknown option {name!r}; {hint}")
            current = getattr(self, name)
            nested = isinstance(current, Options) and isinstance(value, Mapping)
            changes[name] = current.updated(value) if nested else value
        return dataclasses.replace(self, **changes)
