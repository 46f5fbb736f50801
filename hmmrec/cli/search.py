from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Inputs, Jobs, LanguageModel, ModelFolder, Output, Overwrite
from hmmrec.corpus.utterance import successes
from hmmrec.files import check_file_output, text_output
lazy from hmmrec.keywords.index import load_index
lazy from hmmrec.keywords.indexing import build_index
lazy from hmmrec.recognizer.inputs import lines_to_read
lazy from hmmrec.recognizer.recognizer import load

app = typer.Typer(help="Find words and phrases in a collection.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def index(
    model: ModelFolder,
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="INDEX", help="The file to write.")],
    lm: LanguageModel = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Read a collection once, and keep every word that it may hold."""
    check_file_output(output, overwrite)
    recognizer = load(model, lm=lm)
    lines = lines_to_read(inputs, recognizer.model.inventory.signs, jobs)
    readings = successes(lines, recognizer.recognize_corpus(lines, jobs, detail="lattice"), "read")
    build_index((line.id, reading) for line, reading in readings).save(output)


@app.command()
def query(
    index: Annotated[Path, typer.Argument(metavar="INDEX", help="What `index` wrote.")],
    queries: Annotated[list[str], typer.Argument(metavar="QUERY...", help="Words, or phrases in quotes.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most places for each query.")] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="The least probability.")] = 0.0,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Print query, id, probability, left, right, top and bottom, from the likeliest place down."""
    with text_output(output, overwrite) as file:
        loaded = load_index(index)
        for text, hits in [(text, loaded.search(text, limit, threshold)) for text in queries]:
            name = " ".join(text.split())
            file.writelines(
                f"{name}\t{hit.id}\t{hit.probability:.4g}\t{hit.left}\t{hit.right}\t{hit.top}\t{hit.bottom}\n"
                for hit in hits
            )
