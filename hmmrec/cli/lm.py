import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Output, Overwrite
from hmmrec.errors import HmmrecError
from hmmrec.files import text_output

app = typer.Typer(help="Estimate and evaluate n-gram language models.", no_args_is_help=True, rich_markup_mode=None)
Texts = Annotated[
    list[Path] | None, typer.Argument(metavar="[TEXT]...", help="A sentence a line.  [default: standard input]")
]


class Unit(StrEnum):
    word = "word"
    char = "char"


@app.command()
def train(
    texts: Texts = None,
    order: Annotated[
        int | None, typer.Option(min=1, max=100, metavar="N", help="[default: 3 for words, 7 for characters]")
    ] = None,
    unit: Annotated[Unit, typer.Option(case_sensitive=False, help="What a token is.")] = Unit.word,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Estimate an interpolated modified Kneser-Ney model, and write it as ARPA."""
    from hmmrec.lexicon.tokeniser import CHARACTERS, WORDS
    from hmmrec.lm.arpa import write_arpa
    from hmmrec.lm.text import DEFAULT_ORDERS, Text, estimate_from_text, sentences_in

    with text_output(output, overwrite) as file:
        write_arpa(
            estimate_from_text(
                Text(sentences_in(texts or [None])),
                CHARACTERS if unit == Unit.char else WORDS,
                order or DEFAULT_ORDERS[unit],
            ),
            file,
        )


@app.command()
def score(
    lm: Annotated[Path, typer.Argument(metavar="FILE.arpa")],
    texts: Texts = None,
    unit: Annotated[Unit | None, typer.Option(case_sensitive=False, help="[default: as the tokens suggest]")] = None,
) -> None:
    """Print a model's perplexity on a text."""
    from hmmrec.lm.arpa import read_arpa
    from hmmrec.lm.perplexity import perplexity
    from hmmrec.lm.text import sentences_in
    from hmmrec.text.normalisation import Normalisation

    found = perplexity(read_arpa(lm, Normalisation()), sentences_in(texts or [None]))
    if not found.sentences:
        raise HmmrecError("there is no text to score")
    print(f"perplexity {found.by_token:.3f}, log10 probability {found.log_probability / math.log(10):.3f}")
    print(f"{found.sentences} sentences, {found.tokens} tokens, {found.unknown} unknown")
