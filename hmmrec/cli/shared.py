"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="The model's folder.")]
Corpus = Annotated[
    Path,
    typer.Argument(metavar="CORPUS", help="A table of id, path, writer, text; PAGE or ALTO; or a folder or zip."),
]
Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Corpora, pages, folders, images or recordings.")
]
LanguageModel = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An ARPA language model over characters, words or morphs.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="Write here instead of to standard output.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output file if it exists.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Threads to use.  [default: every core]")
]
Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS|local|FILE.toml",
        help="Work on a Dask scheduler's workers, on --jobs processes here, or as the file's [cluster] says.",
    ),
]
