import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Output, Overwrite
from hmmrec.errors import HmmrecError
from hmmrec.files import text_output
lazy from hmmrec.lexicon.segmenter import load_segmenter
lazy from hmmrec.lexicon.vocabulary import VocabularyOptions, build_vocabulary, unknown_words
lazy from hmmrec.lm.text import Text, sentences_in

log = logging.getLogger(__name__)


class Unit(StrEnum):
    word = "word"
    morph = "morph"
    paw = "paw"
    char = "char"


def build(
    texts: Annotated[
        list[Path] | None, typer.Argument(metavar="[TEXT]...", help="A sentence a line.  [default: standard input]")
    ] = None,
    unit: Annotated[Unit, typer.Option(case_sensitive=False, help="What words are split into.")] = Unit.word,
    size: Annotated[int | None, typer.Option(min=1, metavar="N", help="The most tokens.  [default: 200000]")] = None,
    whole: Annotated[
        int | None, typer.Option(min=0, metavar="M", help="The most frequent words to keep whole.  [default: by count]")
    ] = None,
    segmenter: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For morphs.  [default: learnt from TEXT]")
    ] = None,
    scheme: Annotated[str | None, typer.Option(metavar="NAME", help="For morphs.  [default: D3]")] = None,
    dev: Annotated[Path | None, typer.Option(metavar="TEXT", help="Report this text's unknown words too.")] = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Choose a vocabulary, print token<TAB>count, and report the share of words that it cannot spell."""
    if unit != Unit.morph and (segmenter or scheme):
        raise HmmrecError("--segmenter and --scheme go with --unit morph")
    if whole is not None and unit in (Unit.word, Unit.char):
        raise HmmrecError("--whole goes with --unit morph or paw")
    given = {"size": size, "whole": whole, "scheme": scheme}
    options = VocabularyOptions().updated({name: value for name, value in given.items() if value is not None})
    with text_output(output, overwrite) as file:
        reports = {str(dev): Text(sentences_in([dev])).counts} if dev else {}
        if not (words := Text(sentences_in(texts or [None])).counts):
            raise HmmrecError("there is no text to choose a vocabulary from")
        vocabulary = build_vocabulary(words, unit.value, options, load_segmenter(segmenter) if segmenter else None)
        file.writelines(f"{token}\t{count}\n" for token, count in vocabulary.items())
    log.info("%d tokens", len(vocabulary))
    for name, counts in {"the text": words, **reports}.items():
        unknown, total = unknown_words(vocabulary, counts), sum(counts.values())
        log.info("unknown words in %s: %.2f%% (%d of %d)", name, 100 * unknown / max(total, 1), unknown, total)
