"""A sequence that lies in a temporary file once it is long, so that memory does not grow with a corpus."""

import pickle
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Self, overload

_ITEMS_IN_MEMORY, _ITEMS_WAITING = 4000, 200


class Store[Item]:
    """Items by number. Only this process ever sees the file."""

    def __init__(self, in_memory: int) -> None:
        self._first, self._ends, self._lock, self._in_memory = (
            list[Item](),
            array("q", [0]),
            threading.Lock(),
            in_memory,
        )

    def __len__(self) -> int:
        return len(self._first) + len(self._ends) - 1

    def add(self, item: Item) -> int:
        """Returns its number. All are added by one thread."""
        if len(self._first) < self._in_memory:
            self._first.append(item)
            return len(self._first) - 1
        if len(self._ends) == 1:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        if self._file.tell() != self._ends[-1]:  # a needless seek would empty the buffer
            self._file.seek(self._ends[-1])
        self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(item, pickle.HIGHEST_PROTOCOL)))
        return len(self) - 1

    def __getitem__(self, number: int) -> Item:
        if (place := number - len(self._first)) < 0:
            return self._first[number]
        with self._lock:
            self._file.seek(self._ends[place])
            content = self._file.read(self._ends[place + 1] - self._ends[place])
        return pickle.loads(content)


class Spool[Item](Sequence[Item]):
    """Slices and selections share its file."""

    def __init__(self, items: Iterable[Item] = (), lines_an_item: int = 1) -> None:
        self._store, self._weights = Store[Item](_ITEMS_IN_MEMORY // lines_an_item), array("i")
        for item in items:
            self._store.add(item)
            self._weights.append(self.weight_of(item))
        self._numbers: Sequence[int] = range(len(self._store))

    @staticmethod
    def weight_of(item: Any) -> int:
        """A number about each item that is wanted too often to read the file for."""
        return 0

    @property
    def weights(self) -> Iterator[int]:
        return map(self._weights.__getitem__, self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Item]:
        return map(self._store.__getitem__, self._numbers)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        return self._of(self._numbers[index]) if isinstance(index, slice) else self._store[self._numbers[index]]

    def __add__(self, other: Self) -> Self:
        if other._store is not self._store:
            return type(self)(chain(self, other))
        return self._of(array("q", chain(self._numbers, other._numbers)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)

    def take(self, indices: Iterable[int]) -> Self:
        return self._of(array("q", map(self._numbers.__getitem__, indices)))

    def _of(self, numbers: Sequence[int]) -> Self:
        view = object.__new__(type(self))
        vars(view).update(vars(self), _numbers=numbers)
        return view


def reordered[Item](numbered: Iterable[tuple[int, Item]]) -> Iterator[Item]:
    """The items 0, 1, 2 and so on, each as soon as it is due. If many come early, they wait in a file."""
    near, far, store, due = dict[int, Item](), dict[int, int](), Store[Item](0), 0
    for number, item in numbered:
        if len(near) < _ITEMS_WAITING or number == due:
            near[number] = item
        else:
            far[number] = store.add(item)
        while due in near or due in far:
            yield near.pop(due) if due in near else store[far.pop(due)]
            due += 1
