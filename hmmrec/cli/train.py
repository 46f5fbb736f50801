from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Cluster, Corpus, Jobs, ModelFolder
lazy from hmmrec.training import api


class Kind(StrEnum):
    gaussian = "gaussian"
    bernoulli = "bernoulli"
    tandem = "tandem"
    hybrid = "hybrid"
    seq2seq = "seq2seq"


class Criterion(StrEnum):
    ml = "ml"
    mpe = "mpe"
    bmmi = "bmmi"
    scst = "scst"


def train(
    corpus: Corpus,
    model: ModelFolder,
    dev: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="Lines to tune on.  [default: held out from CORPUS]")
    ] = None,
    kind: Annotated[
        Kind | None, typer.Option(case_sensitive=False, help="The kind of model.  [default: gaussian]")
    ] = None,
    start: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="MODEL",
            help="Adapt this model; with --criterion, go on training it; with another --kind, use its alignments.",
        ),
    ] = None,
    criterion: Annotated[
        Criterion | None,
        typer.Option(
            case_sensitive=False,
            help="Likelihood, or then MPE, boosted MMI or self-critical.  [default: ml; bmmi for a hybrid]",
        ),
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More text for the language model; may be repeated.")
    ] = None,
    untranscribed: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="Lines that a hybrid model reads, and then learns from.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Options of the front end, model, LM and search.")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
) -> None:
    """Train a model. A stopped run resumes from its last checkpoint."""
    api.train(
        corpus,
        model,
        dev=dev,
        kind=kind and kind.value,
        start=start,
        criterion=criterion and criterion.value,
        text=text or (),
        untranscribed=untranscribed,
        config=config,
        jobs=jobs,
        cluster=cluster,
    )
