"""The work folder of a training run, inside the model folder: features, and a checkpoint after each stage."""

import errno
import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import ClusterError, HmmrecError
from hmmrec.files import replacing
from hmmrec.model.folder import DESCRIPTION, WORK_FOLDER, holds_model, load_model, remove_leftovers, save_model
from hmmrec.model.record import Model
from hmmrec.training.journal import Journal

log = logging.getLogger(__name__)
_LOCK, _PROGRESS, _SCRATCH = "hmmrec.lock", "progress.json", "scratch"


@dataclass(frozen=True)
class Checkpoint:
    stages: int
    model: Model
    skipped: dict[str, str]


class Workspace:
    """Its folder is named for all inputs and options; work from any others is thrown away."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.journal = folder, Journal(folder / "passes")

    def emptied(self, name: str) -> Path:
        """A folder for work that is never resumed."""
        shutil.rmtree(folder := self.folder / name, ignore_errors=True)
        folder.mkdir()
        return folder

    def features(self, name: str) -> Path:
        return self.folder / f"features-{name}"

    def part(self, name: str, make: Callable[[], Model]) -> Model:
        """A part of a stage: made with a journal of its own, and made only once."""
        outer, folder = self.journal, self.journal.folder / name
        if not holds_model(folder / "model"):
            self.journal = Journal(folder / "passes")
            save_model(make(), folder / "model")
            self.journal = outer
        shutil.rmtree(folder / "passes", ignore_errors=True)
        return load_model(folder / "model")

    def stage(self, number: int, make: Callable[[], Model], skipped: Skipped, keep: bool) -> Model:
        """Make the stage's model, and `keep` it in place of the last one's."""
        self.journal = Journal(self.folder / f"passes-{number}")
        if not keep:
            return make()
        save_model(model := make(), self.folder / f"stage-{number}")
        with replacing(self.folder / _PROGRESS) as scratch:
            scratch.write_text(json.dumps({"stages": number, "skipped": skipped.reasons}))
        for old in (self.journal.folder, self.folder / f"stage-{number - 1}"):
            shutil.rmtree(old, ignore_errors=True)
        return model

    def resume(self) -> Checkpoint | None:
        if self.folder.is_dir() and not (self.folder / _PROGRESS).exists():
            log.info("resuming within the first stage")
            return None
        if self.folder.is_dir():
            with suppress(OSError, ValueError, KeyError, HmmrecError):
                progress = json.loads((self.folder / _PROGRESS).read_text())
                model = load_model(self.folder / f"stage-{progress['stages']}")
                return Checkpoint(progress["stages"], model, progress["skipped"])
            log.warning("the unfinished run in this folder is damaged; starting afresh")
        elif any(self.folder.parent.glob("*")):
            log.info("the unfinished run in this folder had other inputs or options; starting afresh")
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        self.folder.mkdir(parents=True)
        return None


@contextmanager
def workspace_in(model_folder: Path, fingerprint: str) -> Iterator[Workspace]:
    """Held by one run at a time, and removed once that run succeeds or its input fails the first stage."""
    check_model_folder(model_folder)
    work, was_new = model_folder / WORK_FOLDER, not model_folder.exists()
    workspace, keep = Workspace(work / _SCRATCH / fingerprint[:32]), True
    with _naming_a_full_disk(model_folder), _locked(work):
        try:
            remove_leftovers(model_folder)
            yield workspace
            keep = False
        except HmmrecError as error:
            keep = isinstance(error, ClusterError) or any((work / _SCRATCH).glob(f"*/{_PROGRESS}"))
            raise
        finally:
            if not keep or not (work / _SCRATCH).exists():
                shutil.rmtree(work / _SCRATCH, ignore_errors=True)
                with suppress(OSError):
                    (work / _LOCK).unlink()
                    work.rmdir()
                    if was_new:
                        model_folder.rmdir()


@contextmanager
def _locked(work: Path) -> Iterator[None]:
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise HmmrecError(f"another hmmrec is training in {work.parent}") from error
    with lock:
        yield


@contextmanager
def _naming_a_full_disk(model_folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise HmmrecError(
            f"cannot go on training in {model_folder}: {error.strerror}. Any earlier model there is unharmed; "
            "make room there and in TMPDIR, and run the same command to resume"
        ) from error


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
