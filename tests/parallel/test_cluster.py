import os
import shutil
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import hmmrec
from hmmrec.model.encoding import encode
from hmmrec.parallel.executor import Resident
from hmmrec.parallel.options import executor_on

distributed = pytest.importorskip("distributed", reason="clusters need the extra `cluster`")
psutil = pytest.importorskip("psutil")


def on(cluster, jobs=2):
    return executor_on(cluster, jobs)


def assert_same_to_rounding(one, other):
    (_, arrays), (_, wanted) = encode(one), encode(other)
    assert arrays.keys() == wanted.keys()
    for name in arrays:
        np.testing.assert_allclose(arrays[name], wanted[name], rtol=1e-3, atol=1e-3, err_msg=name)


def test_results_sums_and_errors_come_back_from_other_processes(scheduler):
    def refuse(_):
        raise hmmrec.LineError("a bad line")

    with on(scheduler) as executor:
        squares, processes = zip(*executor.map(lambda n: (n * n, os.getpid()), range(100)))
        assert list(squares) == [n * n for n in range(100)] and os.getpid() not in processes
        assert executor.sum(lambda n: np.arange(3) * n, range(50)).tolist() == [0, 1225, 2450]
        with pytest.raises(hmmrec.LineError, match="a bad line"):
            list(executor.map(refuse, [1]))


def test_a_resident_travels_once_for_many_maps(scheduler):
    class Table(Resident):
        def __init__(self):
            self.numbers, self.uses = np.arange(100_000), []

    table = Table()
    with on(scheduler) as executor:
        uses = [n for _ in range(5) for n in executor.map(lambda n: table.uses.append(n) or len(table.uses), range(4))]
    assert max(uses) >= 10 and not table.uses


def test_training_gives_the_threads_model(corpora, model, quick, scheduler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = quick | {"tune": False, "cluster": {"address": scheduler}}
    trained = hmmrec.train(os.path.relpath(corpora / "train.tsv"), "model", config=config)
    assert_same_to_rounding(trained.model, hmmrec.load(model).model)


def test_lattices_for_mpe_and_tuning_run_on_workers_too(corpora, model, scheduler, tmp_path):
    options = {"dev": corpora / "dev.tsv", "start": model, "criterion": "mpe"}
    options["config"] = {"discriminative": {"rounds": 1, "passes": 1, "distortion": 0.0}}
    here = hmmrec.train(corpora / "test.tsv", tmp_path / "here", **options).model
    there = hmmrec.train(corpora / "test.tsv", tmp_path / "there", cluster=scheduler, **options).model
    assert_same_to_rounding(there, here)
    assert there.search == here.search


@pytest.mark.parametrize("command", [["decode", "--nbest", 2], ["align", "--level", "char"]])
def test_commands_print_the_same(command, corpora, model, scheduler, call, tmp_path):
    shutil.copytree(corpora / "test", tmp_path / "test")
    shutil.copy(corpora / "test.tsv", tmp_path)
    assert call(*command, model, "test.tsv", "--cluster", scheduler) == call(*command, model, "test.tsv") != ""


def test_a_local_cluster_is_private_outlives_a_worker_and_leaves_no_process(tmp_path):
    def work(n):
        with suppress(FileExistsError):
            if n == 7:
                (tmp_path / "died").touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return np.array([n])

    me = psutil.Process()
    children, before = set(me.children(True)), {own.laddr for own in me.net_connections()}
    with on("local") as executor:
        workers = [psutil.Process(pid) for pid in set(executor.map(lambda _: os.getpid(), range(20)))]
        assert not children & set(workers)
        sockets = [own for process in (me, *workers) for own in process.net_connections() if own.laddr not in before]
        assert {own.laddr.ip for own in sockets if own.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        with pytest.raises(OSError):
            distributed.Client(executor._client.scheduler.address.replace("tls", "tcp"), timeout=1)
        assert executor.sum(work, range(20)) == 190 and (tmp_path / "died").exists()
    assert not psutil.wait_procs(workers, 30)[1]


def test_work_goes_on_after_the_only_worker_dies(tmp_path):
    def work(n):
        with suppress(FileExistsError):
            (tmp_path / "died").touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return n

    with executor_on("local", 1) as executor:
        assert list(executor.map(work, range(5))) == list(range(5)) and (tmp_path / "died").exists()


@pytest.mark.parametrize(
    ("system", "submit", "cancel", "asks"),
    [("slurm", "sbatch", "scancel", "#SBATCH -p short"), ("sge", "qsub", "qdel", "#$ -q short"),
     ("pbs", "qsub", "qdel", "#PBS -q short")],
)  # fmt: skip
def test_a_batch_system_gets_jobs_that_use_tls(system, submit, cancel, asks, tmp_path, monkeypatch):
    """The batch system is a stand-in that runs each job here."""
    starting, stopping = 'cp "$1" job.sh; bash job.sh >log 2>&1 & echo $!', 'touch cancelled; pkill -P "$1"; true'
    for name, script in {submit: starting, cancel: stopping}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    loopback = next(name for name, own in psutil.net_if_addrs().items() if own[0].address == "127.0.0.1")
    section = f'system = "{system}"\nworkers = 1\nqueue = "short"\ninterface = "{loopback}"\nprologue = "export OWN=1"'
    Path("site.toml").write_text(f"[cluster]\n{section}\n")
    handler = signal.getsignal(signal.SIGINT)
    with on("site.toml") as executor:
        assert signal.getsignal(signal.SIGINT) is handler
        assert list(executor.map(lambda name: os.environ.get(name), ["OWN"])) == ["1"]
        keys = [path.parent for path in tmp_path.rglob("key.pem")]
        assert keys and all(path.stat().st_mode & 0o077 == 0 for path in keys)
    job = Path("job.sh").read_text()
    assert asks in job and "tls://127.0.0.1" in job and "--tls-key" in job and Path("cancelled").exists()
    assert not any(path.exists() for path in keys)


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ("nowhere", "not `local`, an address"),
        ({}, "needs a system"),
        ({"system": "slurm", "address": "tcp://127.0.0.1:1"}, "not both"),
        ({"system": "slurm", "worker": 3}, "did you mean 'workers'"),
        ({"system": "slurm"}, "no sbatch on PATH"),
    ],
)
def test_a_bad_cluster_says_what_is_wrong(cluster, message, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(hmmrec.HmmrecError, match=message), on(cluster):
        pass


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux's /proc")
def test_workers_must_see_the_files(scheduler):
    with on(scheduler) as executor:
        executor.require_shared(Path.cwd(), Path("absent everywhere"))
        with pytest.raises(hmmrec.HmmrecError, match="must be on a shared disk"):
            executor.require_shared(Path(f"/proc/self/task/{os.getpid()}"))  # no other process has it


def test_a_run_with_no_workers_says_so_and_goes_on_when_one_comes(monkeypatch, caplog):
    monkeypatch.setattr("hmmrec.parallel.cluster._CENSUS_SECONDS", 0.05)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, **options) as cluster, on(cluster.scheduler_address) as executor:
        cluster.scale(0)
        while executor._client.nthreads():
            time.sleep(0.01)
        monkeypatch.setattr(caplog.handler, "filters", [lambda own: "no workers" in own.msg and not cluster.scale(1)])
        assert list(executor.map(abs, [-3])) == [3] and "no workers left" in caplog.text


def test_a_scheduler_that_does_not_answer_is_an_error(corpora, tmp_path, monkeypatch):
    monkeypatch.setattr("hmmrec.parallel.schedulers._CONNECT_SECONDS", 0.3)
    with socket.socket() as silent, pytest.raises(hmmrec.HmmrecError, match="cannot reach the scheduler"):
        silent.bind(("127.0.0.1", 0))
        hmmrec.train(corpora / "dev", tmp_path / "model", cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert not (tmp_path / "model").exists()
