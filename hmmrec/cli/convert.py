from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Jobs, Overwrite
from hmmrec.errors import HmmrecError
lazy from hmmrec.export import conversion
lazy from hmmrec.model.folder import load_model


class Target(StrEnum):
    tsv = "tsv"
    csv = "csv"
    kaldi = "kaldi"
    folder = "folder"
    page = "page"
    alto = "alto"
    hocr = "hocr"
    ctm = "ctm"


def convert(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A corpus, or a Kaldi ark, scp or CTM file.")],
    target: Annotated[Path, typer.Argument(metavar="TARGET", help="The file or folder to write.")],
    form: Annotated[
        Target | None, typer.Option("--format", case_sensitive=False, help="[default: what TARGET's suffix says]")
    ] = None,
    model: Annotated[Path | None, typer.Option("--model", metavar="MODEL", help="Write this model's features.")] = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Write a corpus in another form."""
    if not form and (suffix := target.suffix[1:].lower()) not in ("tsv", "csv", "ctm"):
        raise HmmrecError(f"say what {target} is to be: --format {'|'.join(Target)}")
    conversion.convert(
        source, target, form.value if form else suffix, load_model(model) if model else None, overwrite, jobs
    )
