"""Reaching a Dask scheduler, or starting one with workers here or in a batch system.

Whoever can talk to a scheduler can run code on its workers. So those that hmmrec starts take only TLS connections with
keys made for this run, and serve no web pages.
"""

import logging
import pkgutil
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import dask
from distributed import Client, LocalCluster, Security
from distributed.utils import silence_logging_cmgr

from hmmrec.errors import ClusterError
from hmmrec.parallel.options import LOCAL, ClusterOptions
from hmmrec.version import __version__

log = logging.getLogger(__name__)
_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_ROLES = ("client", "scheduler", "worker")
# Dask has malloc hand freed memory back at once, and a pass would spend a third of its time getting it again.
_MALLOC = {"MALLOC_TRIM_THRESHOLD_": 1 << 28, "MALLOC_MMAP_THRESHOLD_": 1 << 25}
_THREADS = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), 1)
_ENVIRONMENT = {name: str(value) for name, value in (_MALLOC | _THREADS).items()}
_LEAVE_INTERRUPTS = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"  # the run stops its own workers
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "100GB",
    "distributed.nanny.pre-spawn-environ": _ENVIRONMENT,
    "distributed.scheduler.allowed-failures": 8,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
}


@contextmanager
def connected(options: ClusterOptions, jobs: int) -> Iterator[Client]:
    """With at least one worker. What was started is stopped at the end."""
    with dask.config.set(_SETTINGS), silence_logging_cmgr(logging.CRITICAL), ExitStack() as started:
        where: Any = options.address
        if not where or where.lower() == LOCAL:
            where = started.enter_context(
                _local(jobs) if where else _in_batch_system(options, started.enter_context(_keys_on_disk()))
            )
        try:
            direct = isinstance(where, LocalCluster)  # elsewhere, only the scheduler may be within reach
            client = Client(where, timeout=_CONNECT_SECONDS, set_as_default=False, direct_to_workers=direct)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ClusterError(f"cannot reach the scheduler {where}: {str(error).splitlines()[0]}") from error
        started.callback(client.close)
        if not client.nthreads():
            log.info("waiting for the first worker; if a batch system's jobs start and end, see their logs")
            client.wait_for_workers(1)
        _check_versions(client)
        yield client


@contextmanager
def _local(workers: int) -> Iterator[LocalCluster]:
    try:
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,
            host=_LOOPBACK,
            security=Security.temporary(),
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            preload=[_LEAVE_INTERRUPTS],
        )
    except RuntimeError as error:
        raise ClusterError('no worker started; a script must work under `if __name__ == "__main__":`') from error
    with cluster:
        yield cluster


@contextmanager
def _keys_on_disk() -> Iterator[Security]:
    """In the working folder, which jobs see too, and only for this user's eyes."""
    with tempfile.TemporaryDirectory(prefix=".hmmrec-keys-", dir=Path.cwd()) as folder:
        made, key, certificate = Security.temporary(), Path(folder, "key.pem"), Path(folder, "certificate.pem")
        key.write_text(made.tls_worker_key)
        certificate.write_text(made.tls_worker_cert)
        files = {f"tls_{role}_key": str(key) for role in _ROLES}
        files |= {f"tls_{role}_cert": str(certificate) for role in _ROLES}
        yield Security(require_encryption=True, tls_ca_file=str(certificate), **files)


@contextmanager
def _in_batch_system(options: ClusterOptions, security: Security) -> Iterator[Any]:
    kind = _cluster_class(options.system)
    if not shutil.which(command := kind.job_cls.submit_command):
        raise ClusterError(f"cannot start {options.system} workers: there is no {command} on PATH")
    try:
        cluster = kind(
            job_name="hmmrec",
            cores=options.cores,
            processes=1,  # Dask replaces a lost job only if it held one worker
            memory=options.memory,
            walltime=options.walltime,
            queue=options.queue,
            interface=options.interface,
            job_extra_directives=options.directives.splitlines(),
            job_script_prologue=[*(f"export {name}={own}" for name, own in _ENVIRONMENT.items()), options.prologue],
            nanny=False,
            worker_extra_args=["--no-dashboard"],
            security=security,
            scheduler_options={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
            silence_logs=logging.CRITICAL,
            **{"project" if options.system == "sge" else "account": options.account},
        )
    except (ValueError, RuntimeError, OSError) as error:
        raise ClusterError(f"cannot start {options.system} workers: {_last_line(error)}") from error
    with cluster:
        try:
            cluster.scale(options.workers)
            cluster.sync(_submitted, cluster)
        except (ValueError, RuntimeError) as error:
            raise ClusterError(f"{command} refused a job: {_last_line(error)}") from error
        cluster.adapt(minimum=options.workers, maximum=options.workers)
        log.info("asked %s for %d workers", options.system, options.workers)
        yield cluster


def _cluster_class(system: str) -> Any:
    """Importing dask-jobqueue would have Ctrl-C end the program as if all were well."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        import dask_jobqueue
    except ValueError as error:
        raise ClusterError("the first batch system must be started from the main thread") from error
    if signal.getsignal(signal.SIGINT) is not handler:
        signal.signal(signal.SIGINT, handler)
    return getattr(dask_jobqueue, f"{system.upper()}Cluster")


async def _submitted(cluster: Any) -> None:
    await cluster


def _last_line(error: Exception) -> str:
    return str(error).strip().splitlines()[-1]


def _check_versions(client: Client) -> None:
    try:
        name = "hmmrec.version:__version__"
        found = {"the scheduler": client.run_on_scheduler(pkgutil.resolve_name, name)}
        found |= client.run(pkgutil.resolve_name, name)
    except ImportError as error:
        raise ClusterError("hmmrec must be installed for the scheduler and for every worker") from error
    for where, version in found.items():
        if version != __version__:
            raise ClusterError(f"{where} has hmmrec {version}, and this is {__version__}; they must be the same")
