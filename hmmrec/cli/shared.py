"""Arguments and reporting that several commands share."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from hmmrec.corpus.utterance import Skipped, Utterance
from hmmrec.errors import HmmrecError, LineError

Result = TypeVar("Result")
ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="The model's folder.")]
Corpus = Annotated[
    Path,
    typer.Argument(metavar="CORPUS", help="A TSV of id, path, writer, text, or a folder of images with .gt.txt files."),
]
Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Corpora, folders, line images or recordings.")]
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


def successes(
    lines: Sequence[Utterance], outcomes: Iterable[Result | LineError], verb: str
) -> Iterator[tuple[Utterance, Result]]:
    """The lines that worked. The others are named, and it is an error if there are only those."""
    skipped = Skipped()
    for outcome, line in zip(outcomes, lines):
        if isinstance(outcome, LineError):
            if len(lines) == 1:
                raise HmmrecError(f"{line.origin}: {outcome}")
            skipped.add(line, outcome)
        else:
            yield line, outcome
    if len(skipped.reasons) == len(lines):
        raise HmmrecError(f"none of the {len(lines)} lines could be {verb}")
    skipped.summarise(len(lines))
