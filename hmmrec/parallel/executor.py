"""The one place where work is spread over cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import reduce
from operator import iadd
from pathlib import Path
from typing import Any, Self

from threadpoolctl import threadpool_limits

from hmmrec.errors import HmmrecError
from hmmrec.parallel.progress import tracked

_AHEAD = 3  # tasks a core


def available_cores() -> int:
    return os.process_cpu_count() or 1


class Resident:
    """A large object that many maps use, and that never changes. A cluster's workers get it once and keep it."""


class Executor:
    """Maps a function over items on `jobs` threads (default: every core). Use it as a context manager.

    Results come in the items' order and BLAS runs on one thread, so the number of jobs never changes a result.
    A function may run in another process, and more than once: it must hold only what it needs, and a file that it
    writes must appear whole.
    """

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise HmmrecError(f"jobs must be 1 or more, not {jobs}")
        self.jobs = jobs or available_cores()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._cleanup.enter_context(threadpool_limits(1, "blas"))
        self._pool = ThreadPoolExecutor(self.jobs)
        self._cleanup.callback(self._pool.shutdown, cancel_futures=True)
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], label: str = "", count: int = 0
    ) -> Iterator[Result]:
        """`count` is for items that have no length."""
        count = len(items) if isinstance(items, Sized) else count
        return tracked(self._results(function, items, count), count, label)

    def map_here[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], label: str = ""
    ) -> Iterator[Result]:
        """In this process, for work that is too small to travel."""
        return tracked(Executor._results(self, function, items, len(items)), len(items), label)

    def sum[Item, Result](self, function: Callable[[Item], Result], items: Sequence[Item], label: str = "") -> Result:
        """Map, and add the results into the first."""
        return reduce(iadd, self.map(function, items, label))

    def require_shared(self, *paths: Path) -> None:
        """That every worker sees what this process does. Threads always do."""

    def _results[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], count: int
    ) -> Iterator[Result]:
        if self.jobs == 1 or count == 1:
            return map(function, items)
        futures = (self._pool.submit(function, item) for item in items)
        return (future.result() for future in in_order(futures, lambda: self.jobs))


def in_order(futures: Iterator[Any], cores: Callable[[], int]) -> Iterator[Any]:
    """Only a few are drawn ahead of the reader, so that memory does not grow with their number."""
    running: deque[Any] = deque()
    for future in futures:
        running.append(future)
        while len(running) > _AHEAD * cores():
            yield running.popleft()
    while running:
        yield running.popleft()
