import threading

import pytest
from threadpoolctl import threadpool_info

from hmmrec import HmmrecError
from hmmrec.parallel.executor import Executor


def test_results_keep_their_order_when_a_later_item_finishes_first():
    second_done = threading.Event()

    def work(item):
        assert item != 0 or second_done.wait(30)
        second_done.set()
        return [item]

    with Executor(2) as executor:
        assert executor.sum(work, range(20)) == list(range(20))


def test_only_a_few_items_run_ahead_of_the_reader():
    started = []
    with Executor(2) as executor:
        next(executor.map(started.append, range(1000)))
    assert len(started) <= 7


def test_blas_runs_on_one_thread():
    import numpy  # noqa: F401

    with Executor(2):
        assert {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} <= {1}


def test_errors_reach_the_caller():
    with Executor(2) as executor, pytest.raises(ZeroDivisionError):
        executor.sum(lambda n: 1 / n, [1, 0, 2])
    with pytest.raises(HmmrecError, match="jobs"):
        Executor(0)
