"""Where work runs: what `--cluster` and the config's `[cluster]` say, and the executor for that."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_toml
from hmmrec.options import Options, ranged
from hmmrec.parallel.executor import Executor
lazy from hmmrec.parallel.cluster import ClusterExecutor

Cluster = PathLike | Mapping[str, Any] | None
LOCAL = "local"


@dataclass(frozen=True)
class ClusterOptions(Options):
    """Either the `address` of a scheduler, or a batch `system` and what to ask of it for each worker."""

    address: str | None = None
    system: Literal["none", "slurm", "sge", "pbs"] = "none"
    workers: int = ranged(16, 1, 10_000)
    cores: int = ranged(1, 1, 256)
    memory: str = "4GB"
    walltime: str = "04:00:00"
    queue: str | None = None
    account: str | None = None
    interface: str | None = None
    directives: str = ""  # one a line
    prologue: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.address and self.system != "none":
            raise HmmrecError("a cluster has an address or a system, not both")


def cluster_options(cluster: Cluster) -> ClusterOptions | None:
    """From "local", an address, a TOML file with a `[cluster]` section, or a mapping like that section."""
    if cluster is None:
        return None
    source = "cluster"
    if not isinstance(cluster, Mapping):
        source = os.fspath(cluster)
        if source.lower() == LOCAL or (":" in source and not source.lower().endswith(".toml")):
            return ClusterOptions(address=source)
        if not os.path.isfile(source):
            raise HmmrecError(f"the cluster {source!r} is not `local`, an address such as tls://host:8786, or a file")
        cluster = read_toml(source).get("cluster")
    try:
        options = ClusterOptions().updated(cluster) if isinstance(cluster, Mapping) else ClusterOptions()
    except HmmrecError as error:
        raise HmmrecError(f"{source}: {error}") from error
    if not options.address and options.system == "none":
        raise HmmrecError(f"{source}: [cluster] needs a system (slurm, sge or pbs) or an address")
    return options


def executor_on(cluster: Cluster, jobs: int | None) -> Executor:
    """Nothing starts until it is entered."""
    if (options := cluster_options(cluster)) is None:
        return Executor(jobs)
    if not all(map(find_spec, ("distributed", "dask_jobqueue", "cryptography"))):
        raise HmmrecError("a cluster needs the extra `cluster`; in hmmrec's clone, run: pip install '.[cluster]'")
    return ClusterExecutor(jobs, options)
