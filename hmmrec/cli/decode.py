from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Jobs, ModelFolder, Output, Overwrite, successes
from hmmrec.files import text_output


def decode(
    model: ModelFolder,
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Corpora, folders or line images.")],
    lm: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An ARPA language model over characters or words.")
    ] = None,
    lexicon: Annotated[Path | None, typer.Option(metavar="FILE", help="Read only these words, one a line.")] = None,
    lm_scale: Annotated[float | None, typer.Option(help="Replace the tuned weight of the language model.")] = None,
    insertion_penalty: Annotated[float | None, typer.Option(help="Replace the tuned cost of each letter.")] = None,
    beam: Annotated[float | None, typer.Option(help="Wider is slower and makes fewer search errors.")] = None,
    max_active: Annotated[int | None, typer.Option(help="The most hypotheses to keep at a frame.")] = None,
    adapt: Annotated[bool, typer.Option(help="Decode a named writer's lines again, fitted to the model.")] = True,
    output: Output = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Read line images, and print id<TAB>text."""
    from hmmrec.corpus.reading import read_inputs
    from hmmrec.recognizer.recognizer import load

    search = {"lm_scale": lm_scale, "insertion_penalty": insertion_penalty, "beam": beam, "max_active": max_active}
    with text_output(output, overwrite) as file:
        lines = read_inputs(inputs)
        recognizer = load(model, lm=lm, lexicon=lexicon, search={k: v for k, v in search.items() if v is not None})
        for line, reading in successes(lines, recognizer.recognize_corpus(lines, jobs, adapt), "read"):
            print(line.id, reading.text, sep="\t", file=file)
