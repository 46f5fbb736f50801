"""The one place where work is spread over cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import reduce
from operator import iadd
from typing import Self, TypeVar

from threadpoolctl import threadpool_limits

from hmmrec.errors import HmmrecError
from hmmrec.parallel.progress import tracked

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Executor:
    """Maps a function over items on `jobs` threads (default: every core). Use it as a context manager.

    Results come in the items' order and BLAS runs on one thread, so the number of jobs never changes a result.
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

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], label: str = "") -> Iterator[Result]:
        results = map(function, items) if self.jobs == 1 else self._in_order(function, items)
        return tracked(results, len(items), label)

    def sum(self, function: Callable[[Item], Result], items: Sequence[Item], label: str = "") -> Result:
        """Map, and add the results into the first."""
        return reduce(iadd, self.map(function, items, label))

    def _in_order(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        # Only a few items run ahead of the reader, so that memory does not grow with their number.
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(self._pool.submit(function, item))
            if len(running) > 2 * self.jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
