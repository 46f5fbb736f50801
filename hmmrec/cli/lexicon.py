import gc
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Output, Overwrite
from hmmrec.files import check_file_output, read_lines, text_output
lazy from hmmrec.lexicon import joining
lazy from hmmrec.lexicon.buckwalter import from_buckwalter
lazy from hmmrec.lexicon.learning import learn_from_files
lazy from hmmrec.lexicon.scheme import read_scheme
lazy from hmmrec.lexicon.segmenter import load_segmenter, save_segmenter
lazy from hmmrec.lexicon.segmenting import segment_lines

app = typer.Typer(help="Split Arabic clitics off words, and join them.", no_args_is_help=True, rich_markup_mode=None)
Text = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="[default: standard input]")]


@app.command()
def learn(
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="TEXT_OR_GOLD...", help="Raw text, tokenised text, or rows of word<TAB>seg+ments."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SEGMENTER", help="The file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Learn a segmenter from raw text, gold segmentations or both."""
    check_file_output(output, overwrite)
    save_segmenter(learn_from_files(sources), output)


@app.command()
def segment(
    segmenter: Annotated[Path, typer.Argument(metavar="SEGMENTER", help="What `learn` wrote.")],
    text: Text = None,
    scheme: Annotated[str, typer.Option(metavar="NAME", help="D1, D2, D3, ATB or a scheme file.")] = "D3",
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Split the clitics off the words of a text."""
    gc.disable()  # it would keep walking the cache of words, which has no cycles
    lines = segment_lines(load_segmenter(segmenter), read_lines(text), read_scheme(scheme))
    with text_output(output, overwrite) as file:
        file.writelines(f"{line}\n" for line in lines)


@app.command()
def join(
    text: Text = None,
    buckwalter: Annotated[
        bool, typer.Option("--buckwalter", help="The input is in Buckwalter's transliteration; print Arabic script.")
    ] = False,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Join text that hmmrec, MADA, MADAMIRA, Farasa or CAMeL Tools has split."""
    lines = map(from_buckwalter, read_lines(text)) if buckwalter else read_lines(text)
    with text_output(output, overwrite) as file:
        file.writelines(f"{joining.join(line)}\n" for line in lines)
