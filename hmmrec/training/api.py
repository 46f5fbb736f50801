"""Training, as Python and the command line ask for it."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hmmrec.corpus.reading import spooled_corpus
from hmmrec.corpus.recordings import is_recording, is_video
from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, is_piped, read_lines
from hmmrec.lexicon.scheme import read_scheme
from hmmrec.model.folder import holds_model, load_model, save_model
from hmmrec.neural.registry import check_network
from hmmrec.parallel.options import Cluster, executor_on
from hmmrec.recognizer.language import own_graph
from hmmrec.recognizer.recognizer import Recognizer
from hmmrec.search.graph_file import WORTH_KEEPING
from hmmrec.text.visual_classes import class_files, read_classes
from hmmrec.training.config import Config, config_table
from hmmrec.training.fingerprint import fingerprint
from hmmrec.training.inheritance import check_direction, options_for
from hmmrec.training.lines import evenly, hold_out, transcribed
from hmmrec.training.run import Job, Run
from hmmrec.training.schedule import run_stages
from hmmrec.training.sizes import sizes_for
from hmmrec.training.workspace import check_model_folder, workspace_in

log = logging.getLogger(__name__)
_LINES_TO_JUDGE = 101


def train(
    corpus: PathLike,
    model: PathLike,
    *,
    dev: PathLike | None = None,
    kind: str | None = None,
    start: PathLike | None = None,
    criterion: str | None = None,
    text: PathLike | Sequence[PathLike] = (),
    untranscribed: PathLike | None = None,
    config: PathLike | Mapping[str, Any] | None = None,
    jobs: int | None = None,
    cluster: Cluster = None,
) -> Recognizer:
    """Train on `corpus` and write the folder `model`. A run that was stopped resumes.

    `dev` is a corpus to tune on; `start` is a model to adapt or, if `kind` is another, to take alignments from;
    `criterion` is "ml", or "mpe" or "bmmi" to go on from the maximum-likelihood model discriminatively, or "scst";
    `text` is more text for the language model; `untranscribed` is a corpus that a hybrid model reads and then learns
    from; `config` is a TOML file or a mapping of the same shape; `cluster` is "local", a Dask scheduler's address,
    or a file or mapping that stands in for the config's `[cluster]`.
    """
    folder, skipped = Path(model), Skipped()
    check_model_folder(folder)
    origin = None if start is None else load_model(start)
    table = (
        dict(config_table(config)) | ({"kind": kind} if kind else {}) | ({"criterion": criterion} if criterion else {})
    )
    section = table.pop("cluster", None)
    if cluster is None and section is not None:
        cluster = section if isinstance(config, Mapping) else config
    executor = executor_on(cluster, jobs)
    texts = [text] if isinstance(text, str | os.PathLike) else list(text)
    utterances = spooled_corpus(corpus, signs=origin.inventory.signs if origin else None)
    some = [line.path for line in evenly(utterances, _LINES_TO_JUDGE) if line.path.name]
    signs, videos = (2 * sum(map(test, some)) > len(some) for test in (is_recording, is_video))
    if origin is not None and origin.inventory.signs != signs:
        raise HmmrecError(f"{corpus} and the starting model are not both for signing, or both for line images")
    options = options_for(origin, table, bool(texts), signs)
    _check_files(texts, options)
    if videos or options.kind in ("tandem", "hybrid", "seq2seq"):
        check_network((options.seq2seq if options.kind == "seq2seq" else options.network).encoder, options.neural)
    if untranscribed is not None and options.kind != "hybrid":
        raise HmmrecError("only a hybrid model learns from untranscribed lines")

    dev_utterances = [] if dev is None else spooled_corpus(dev, signs=signs)
    lines = transcribed(utterances, options.text, signs, skipped)
    dev_lines = transcribed(dev_utterances, options.text, signs, skipped)
    for source, usable in ((corpus, lines), (dev, dev_lines)):
        if source is not None and not usable:
            raise HmmrecError(f"{source}: no line has a usable transcript")
    if origin is not None and not signs:
        check_direction(origin, lines)
    if holds_model(folder):
        log.info("%s holds a model, which will be replaced when training ends", folder)
    adapts = origin is not None and origin.kind == options.kind
    if held_out := dev is None and options.tune and not adapts:
        lines, dev_lines = hold_out(lines)
    fixed = {*table.get("search", ()), *(["alpha"] if options.neural.alpha is not None else [])}
    unread = [] if untranscribed is None else spooled_corpus(untranscribed, transcripts=False, signs=signs)
    job = Job(options, lines, dev_lines, held_out, texts, origin, adapts, fixed, unread, signs, videos)

    with workspace_in(folder, fingerprint(job)) as workspace, executor:
        trained = run_stages(Run(job, sizes_for(lines.letters, options, signs), workspace, executor, skipped))
        trained = save_model(trained, folder)
        if len(trained.language.ngrams.keys) >= WORTH_KEEPING:
            own_graph(trained)  # so that the first decode starts quickly too
    skipped.summarise(len(utterances) + len(dev_utterances) + len(unread))
    log.info("wrote %s", folder)
    return Recognizer(trained)


def _check_files(texts: Sequence[PathLike], options: Config) -> None:
    """Find a mistyped name now, not minutes into the run."""
    for path in texts:
        if not is_piped(path):
            next(read_lines(path), None)
    read_scheme(options.lm.vocabulary.scheme)
    for path in class_files(options.hmm.classes):
        read_classes(path)
