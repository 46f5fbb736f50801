from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Jobs
lazy from hmmrec.corpus.synthesis import write_rendered_corpus


def synth(
    text: Annotated[Path, typer.Argument(metavar="TEXT", help="A file with the text of one line on each row.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")],
    copies: Annotated[
        int, typer.Option(min=1, metavar="N", help="How often to draw each row, each time in another hand.")
    ] = 1,
    font: Annotated[Path | None, typer.Option(metavar="FILE", help="A TrueType font.  [default: DejaVu Sans]")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N")] = 0,
    jobs: Jobs = None,
) -> None:
    """Render text as a corpus of distorted lines."""
    write_rendered_corpus(text, output, copies, font, seed, jobs)
