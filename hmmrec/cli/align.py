from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.results import Destination, FormatOption, chosen, write_results
from hmmrec.cli.shared import Corpus, Jobs, ModelFolder, Overwrite
from hmmrec.corpus.utterance import check_not_input


class Level(StrEnum):
    line = "line"
    word = "word"
    char = "char"


def align(
    model: ModelFolder,
    corpus: Corpus,
    level: Annotated[Level, typer.Option(case_sensitive=False, help="What a row stands for.")] = Level.word,
    text: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|FOLDER", help="Running text to spread over the lines, or a folder with PAGE-NAME.txt."
        ),
    ] = None,
    form: FormatOption = None,
    out: Destination = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Locate transcripts in their sources. Prints id, token, left, right, top and bottom, in pixels or frames."""
    import hmmrec

    recognizer = hmmrec.load(model)
    signs = recognizer.model.inventory.signs
    lines = hmmrec.lines_to_read([corpus], signs, jobs) if text else hmmrec.read_corpus(corpus, signs=signs)
    form, output = chosen(form, lines, out, signs)
    check_not_input(output, [], text)
    lines = hmmrec.spread_text(recognizer, lines, text, jobs) if text else lines
    write_results(lines, recognizer.align_corpus(lines, jobs), form, output, overwrite, True, level=level.value)
