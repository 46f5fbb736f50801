import logging
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Jobs, Output, Overwrite
from hmmrec.corpus.utterance import check_not_input
from hmmrec.errors import HmmrecError
from hmmrec.files import text_output
lazy from hmmrec.checking.faults import check_corpora
lazy from hmmrec.checking.transcripts import doubts
lazy from hmmrec.model.folder import load_model

log = logging.getLogger(__name__)


def check(
    corpora: Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="A corpus, or its parts.")],
    model: Annotated[
        Path | None,
        typer.Option("--model", metavar="MODEL", help="Rank the lines by how likely their transcript is wrong."),
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """List every fault of a corpus as file:line. With --model, print id, doubt, place, transcript and reading."""
    with text_output(output, overwrite) as file:
        if model:
            loaded = load_model(model)
        lines, faults, notes = check_corpora(corpora, jobs)
        check_not_input(output, lines, *corpora)
        for finding in (*faults, *(note.replace(": ", ": note: ", 1) for note in notes)):
            log.warning("%s", finding) if model else print(finding, file=file)
        if model:
            for line, doubt in sorted(zip(lines, doubts(loaded, lines, jobs)), key=lambda pair: -pair[1].score):
                print(
                    line.id,
                    f"{doubt.score:.2f}",
                    line.origin,
                    " ".join(line.text.split()),
                    doubt.reading,
                    sep="\t",
                    file=file,
                )
    summary = f"{len(lines)} lines, {len(faults)} faults, {len(notes)} notes"
    if faults and not (model and lines):
        raise HmmrecError(summary)
    log.info("%s", summary)
