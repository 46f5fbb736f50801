"""What the stages of one training run share."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from hmmrec.corpus.utterance import Skipped, Utterance
from hmmrec.emissions.update import UpdateRule
from hmmrec.features.projection import Projection
from hmmrec.files import PathLike
from hmmrec.lm.text import sentences_in
from hmmrec.model.record import Model
from hmmrec.neural.video.network import ClipNetwork, StoringNetwork
from hmmrec.parallel.executor import Executor
from hmmrec.text.units import Inventory
from hmmrec.training.config import Config
from hmmrec.training.dev_set import DevSet, read_dev_set, untranscribed_marks
from hmmrec.training.em import Trainer, update_rule
from hmmrec.training.extraction import Extraction, shards_in
from hmmrec.training.language_model import Outside, read_outside
from hmmrec.training.lines import Lines, sample
from hmmrec.training.passes import Batch
from hmmrec.training.sizes import Sizes
from hmmrec.training.workspace import Workspace

log = logging.getLogger(__name__)
_DEV_LETTERS = 15_000


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    log.debug("%s took %.1f s", name, time.perf_counter() - start)


@dataclass(frozen=True)
class Job:
    """What was asked for."""

    config: Config
    lines: Lines
    dev: Lines  # to tune on
    held_out: bool  # whether `dev` came from the corpus, and so may be trained on once tuning is done
    texts: Sequence[PathLike]
    start: Model | None
    adapts: bool  # whether `start` is adapted, or only lends its alignments
    fixed: set[str]  # search options that the user chose
    untranscribed: Sequence[Utterance] = ()
    signs: bool = False  # whether the lines are recordings of signing
    videos: bool = False  # and whether most of those are videos

    @property
    def all_lines(self) -> Lines:
        return self.lines + self.dev if self.held_out else self.lines


@dataclass(frozen=True)
class Run:
    job: Job
    sizes: Sizes
    workspace: Workspace
    executor: Executor
    skipped: Skipped
    _outside: list[Outside] = field(default_factory=list)

    @property
    def config(self) -> Config:
        return self.job.config

    @property
    def measure(self) -> str:
        """The error rate that choices go by."""
        return "WER" if self.job.signs else "CER"

    def storing(self, network: ClipNetwork | None) -> StoringNetwork | None:
        """So that each video goes through the network once."""
        folder = Path(self.config.video.store or self.workspace.folder / "clips")
        return StoringNetwork(network, folder) if network else None

    def outside(self, inventory: Inventory) -> Outside | None:
        """The job's texts. They are read once, because a pipe cannot be read again."""
        if self.job.texts and not self._outside:
            self._outside.append(read_outside(sentences_in(self.job.texts, self.config.text), inventory))
        return next(iter(self._outside), None)

    def dev_set(self, model: Model) -> DevSet:
        ignore = "" if self.job.signs else untranscribed_marks(self.job.lines, self.job.dev)
        return read_dev_set(model, sample(self.job.dev, _DEV_LETTERS), ignore, self.executor, self.skipped)

    def extract(self, name: str, lines: Lines, extraction: Extraction) -> None:
        with timed(f"extracting {name}"):
            step = "-".join(self.workspace.journal.step().relative_to(self.workspace.folder).parts)
            extraction.write(lines, self.workspace.features(name), self.executor, self.skipped, step)

    def trainer(self, *names: str, transform: Projection | None = None, rule: UpdateRule | None = None) -> Trainer:
        """Over the named sets of features."""
        batches = [Batch(shard, transform) for shard in shards_in(*map(self.workspace.features, names))]
        rule = rule or update_rule(batches, self.config.hmm, self.executor)
        return Trainer(batches, rule, self.config.hmm.algorithm, self.executor, self.workspace.journal)
