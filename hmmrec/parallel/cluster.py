"""The executor on a Dask cluster.

All that a task needs is in the scheduler's graph or on the shared disk, so the tasks of a lost worker just run again.
"""

import logging
import os
import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import batched, chain
from operator import iadd
from pathlib import Path
from typing import Any, NamedTuple, Self

from distributed import CancelledError, KilledWorker
from distributed.comm import CommClosedError

from hmmrec.errors import ClusterError
from hmmrec.parallel.executor import Executor, in_order
from hmmrec.parallel.options import ClusterOptions
from hmmrec.parallel.parcels import Sender, opened, packed
from hmmrec.parallel.progress import tracked
from hmmrec.parallel.schedulers import connected

log = logging.getLogger(__name__)
_TASKS_A_CORE, _MOST_ITEMS_A_TASK = 6, 8
_FAN_IN = 4
_SMALL_PARCEL = 1 << 16  # bytes; it goes with each task
_CENSUS_SECONDS = 1.0


class _Task(NamedTuple):
    future: Any
    call: tuple[Any, ...]
    seat: str  # the worker that it was sent to, if any


class ClusterExecutor(Executor):
    """`jobs` is the number of threads here, and of the workers of a local cluster."""

    def __init__(self, jobs: int | None, options: ClusterOptions) -> None:
        super().__init__(jobs)
        self._options, self._sender = options, Sender(self._post)
        self._seats, self._counted, self._turn = list[str](), -_CENSUS_SECONDS, 0

    def __enter__(self) -> Self:
        with super().__enter__()._cleanup as unless_it_fails:
            self._client = unless_it_fails.enter_context(connected(self._options, self.jobs))
            self._cleanup = unless_it_fails.pop_all()
        return self

    def sum[Item, Result](self, function: Callable[[Item], Result], items: Sequence[Item], label: str = "") -> Result:
        """Workers add up their own results, and then each other's."""
        with _explained():
            parcels, count = self._sender.parcels_of(function), min(self._cores(), len(items))
            sums = [self._submit(_sum_of, *parcels, packed(list(items[first::count]))) for first in range(count)]
            while len(sums) > _FAN_IN:
                done = (self._finished(task).future for task in sums)
                sums = [self._submit(_added, *part) for part in batched(done, _FAN_IN)]
            return reduce(iadd, tracked(map(self._awaited, sums), len(sums), label))

    def require_shared(self, *paths: Path) -> None:
        with _explained():
            for path in paths:
                for worker, seen in self._client.run(os.path.exists, str(path.absolute()), on_error="ignore").items():
                    if not seen and path.exists():
                        raise ClusterError(f"the worker {worker} cannot see {path}, which must be on a shared disk")

    def _results[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item], count: int
    ) -> Iterator[Result]:
        with _explained():
            parcels = self._sender.parcels_of(function)
            size = min(max(count // (_TASKS_A_CORE * self._cores()), 1), _MOST_ITEMS_A_TASK)
            futures = (self._submit(_results_of, *parcels, packed(part)) for part in batched(items, size))
            yield from chain.from_iterable(map(self._awaited, in_order(futures, self._cores)))

    def _awaited(self, task: _Task) -> Any:
        return pickle.loads(self._finished(task).future.result())

    def _finished(self, task: _Task) -> _Task:
        warned = False
        while not task.future.done():
            try:
                task.future.exception(_CENSUS_SECONDS)
            except TimeoutError:
                workers = self._client.nthreads()
                if task.seat and task.seat not in workers:
                    # Dask never runs a task that lost its seat while no other worker was there.
                    task = task._replace(future=self._client.submit(*task.call, pure=False), seat="")
                if not warned and (warned := not workers):
                    log.warning("the cluster has no workers left; waiting for one")
        return task

    def _post(self, content: bytes) -> Any:
        # A task, not scattered data, which would be lost with the workers that hold it.
        return content if len(content) < _SMALL_PARCEL else self._client.submit(bytes, content, pure=False)

    def _submit(self, *call: Any) -> _Task:
        """To each core in turn, or Dask would queue all tasks where their parcel is. Idle workers still steal."""
        self._turn += 1
        seat = self._seats[self._turn % len(self._seats)] if self._seats else ""
        future = self._client.submit(
            *call, pure=False, workers=[seat] if seat else None, allow_other_workers=bool(seat)
        )
        return _Task(future, call, seat)

    def _cores(self) -> int:
        """Workers come and go."""
        if time.monotonic() > self._counted + _CENSUS_SECONDS:
            threads, self._counted = self._client.nthreads(), time.monotonic()
            self._seats = [
                own for turn in range(max(threads.values(), default=0)) for own in threads if turn < threads[own]
            ]
        return max(len(self._seats), 1)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        raise ClusterError("one task has cost several workers their lives; they may need more memory") from error
    except (CancelledError, CommClosedError, ConnectionError) as error:
        raise ClusterError("the cluster's scheduler is gone") from error


def _results_of(name: str, parcels: dict[str, bytes], items: bytes) -> bytes:
    return packed(list(map(opened(name, parcels), pickle.loads(items))))


def _sum_of(name: str, parcels: dict[str, bytes], items: bytes) -> bytes:
    return packed(reduce(iadd, map(opened(name, parcels), pickle.loads(items))))


def _added(*sums: bytes) -> bytes:
    return packed(reduce(iadd, map(pickle.loads, sums)))
