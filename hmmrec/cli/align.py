from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.results import Destination, FormatOption, chosen, write_results
from hmmrec.cli.shared import Cluster, Corpus, Jobs, ModelFolder, Overwrite
from hmmrec.corpus.utterance import check_not_input
lazy from hmmrec.corpus.reading import spooled_corpus
lazy from hmmrec.parallel.options import executor_on
lazy from hmmrec.recognizer.inputs import spooled_inputs
lazy from hmmrec.recognizer.recognizer import load
lazy from hmmrec.recognizer.spreading import with_text_spread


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
    cluster: Cluster = None,
) -> None:
    """Locate transcripts in their sources. Prints id, token, left, right, top and bottom, in pixels or frames."""
    recognizer = load(model)
    signs = recognizer.model.inventory.signs
    with executor_on(cluster, jobs) as executor:
        given = spooled_inputs([corpus], signs, executor) if text else spooled_corpus(corpus, signs=signs)
        form, output = chosen(form, given, out, signs)
        check_not_input(output, [], text)
        lines = with_text_spread(recognizer, given, text, executor) if text else given
        write_results(lines, recognizer.alignments(lines, executor), form, output, overwrite, True, level=level.value)
