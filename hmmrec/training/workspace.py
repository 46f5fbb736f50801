"""The work folder of a training run, inside the model folder: features, and a checkpoint after each stage."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import HmmrecError
from hmmrec.files import replacing
from hmmrec.model.folder import DESCRIPTION, WORK_FOLDER, holds_model, load_model, save_model
from hmmrec.model.record import Model

log = logging.getLogger(__name__)
_LOCK, _PROGRESS, _SCRATCH = "hmmrec.lock", "progress.json", "scratch"


@dataclass(frozen=True)
class Checkpoint:
    stages: int
    model: Model
    skipped: dict[str, str]


@dataclass(frozen=True)
class Workspace:
    """`fingerprint` stands for all inputs and options; work from any other is thrown away."""

    folder: Path
    fingerprint: str

    def features(self, name: str) -> Path:
        return self.folder / f"features-{name}"

    def save(self, stages: int, model: Model, skipped: Skipped) -> None:
        save_model(model, self.folder / f"stage-{stages}")
        with replacing(self.folder / _PROGRESS) as scratch:
            scratch.write_text(
                json.dumps({"fingerprint": self.fingerprint, "stages": stages, "skipped": skipped.reasons})
            )

    def resume(self) -> Checkpoint | None:
        with suppress(OSError, ValueError, KeyError, HmmrecError):
            progress = json.loads((self.folder / _PROGRESS).read_text())
            if progress["fingerprint"] == self.fingerprint:
                return Checkpoint(
                    progress["stages"], load_model(self.folder / f"stage-{progress['stages']}"), progress["skipped"]
                )
            log.info("the unfinished run in this folder had other inputs or options; starting afresh")
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        return None


@contextmanager
def workspace_in(model_folder: Path, fingerprint: str) -> Iterator[Workspace]:
    """Held by one run at a time, and removed once that run succeeds or has nothing to resume."""
    check_model_folder(model_folder)
    work, was_new = model_folder / WORK_FOLDER, not model_folder.exists()
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise HmmrecError(f"another hmmrec is training in {model_folder}") from error
    finished = False
    try:
        with lock:
            yield Workspace(work / _SCRATCH, fingerprint)
            finished = True
    finally:
        if finished or not (work / _SCRATCH / _PROGRESS).exists():
            shutil.rmtree(work / _SCRATCH, ignore_errors=True)
            with suppress(OSError):
                (work / _LOCK).unlink(missing_ok=True)
                work.rmdir()
                if was_new and not finished:
                    model_folder.rmdir()


def check_model_folder(folder: Path) -> None:
    """Training may replace a model, and nothing else."""
    if not folder.exists() or holds_model(folder):
        return
    if not folder.is_dir():
        raise HmmrecError(f"{folder} is a file; name a folder for the model")
    names = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    ours = (folder / WORK_FOLDER / _SCRATCH).is_dir() or names <= {WORK_FOLDER}
    if DESCRIPTION in names or not ours:
        raise HmmrecError(f"{folder} holds files that are not an hmmrec model; name a new or empty folder")
