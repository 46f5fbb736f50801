from enum import StrEnum
from typing import Annotated

import typer

from hmmrec.cli.shared import Corpus, Jobs, ModelFolder, Output, Overwrite, successes
from hmmrec.files import text_output


class Level(StrEnum):
    word = "word"
    char = "char"


def align(
    model: ModelFolder,
    corpus: Corpus,
    level: Annotated[Level, typer.Option(case_sensitive=False, help="What a row stands for.")] = Level.word,
    output: Output = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Locate transcripts in their sources. Prints id, token, left, right, top and bottom, in pixels or frames."""
    from hmmrec.corpus.reading import read_corpus
    from hmmrec.recognizer.recognizer import load

    with text_output(output, overwrite) as file:
        recognizer = load(model)
        lines = read_corpus(corpus, signs=recognizer.model.inventory.signs)
        for line, reading in successes(lines, recognizer.align_corpus(lines, jobs), "aligned"):
            for span in reading.words if level == Level.word else reading.chars:
                file.write(f"{line.id}\t{span.text}\t{span.left}\t{span.right}\t{span.top}\t{span.bottom}\n")
