import logging
import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated
lazy import json
lazy from dataclasses import asdict

import typer

from hmmrec.cli.shared import Jobs, Output, Overwrite
from hmmrec.errors import HmmrecError
from hmmrec.files import text_output
lazy from hmmrec.lexicon.lists import read_lexicon
lazy from hmmrec.lexicon.tokeniser import AS_WRITTEN, CHARACTERS, tokeniser_for
lazy from hmmrec.lm import pruning
lazy from hmmrec.lm.arpa import read_arpa, write_arpa
lazy from hmmrec.lm.binary import BinaryModel, is_binary
lazy from hmmrec.lm.mixing import fit_weights, interpolate
lazy from hmmrec.lm.perplexity import perplexity
lazy from hmmrec.lm.text import DEFAULT_ORDERS, Text, estimate_from_text, reporting_unknown, sentences_in
lazy from hmmrec.lm.vocabulary import Vocabulary
lazy from hmmrec.lm.workshop import Workshop
lazy from hmmrec.parallel.executor import Executor
lazy from hmmrec.text.normalisation import Normalisation

log = logging.getLogger(__name__)
app = typer.Typer(
    help="Estimate, score, mix and prune n-gram language models.", no_args_is_help=True, rich_markup_mode=None
)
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
    unit: Annotated[Unit | None, typer.Option(case_sensitive=False, help="What a token is.  [default: word]")] = None,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use just its tokens; words that they cannot spell are <unk>.")
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Estimate an interpolated modified Kneser-Ney model, and write it as ARPA."""
    with text_output(output, overwrite) as file, Executor(jobs) as executor:
        tokeniser = CHARACTERS if unit == Unit.char else AS_WRITTEN
        if lexicon:
            tokeniser = tokeniser_for(read_lexicon(lexicon, Normalisation()))
        found = Unit.char if tokeniser.gap else Unit.word
        if unit not in (None, found):
            raise HmmrecError(f"{lexicon} is a lexicon of {found} tokens; leave out --unit {unit}")
        text = Text(sentences_in(texts or [None], as_tokens=tokeniser is AS_WRITTEN))
        if lexicon:
            tokeniser = reporting_unknown(text, tokeniser)
        write_arpa(estimate_from_text(text, tokeniser, order or DEFAULT_ORDERS[found], Workshop(executor)), file)


@app.command()
def score(
    lm: Annotated[Path, typer.Argument(metavar="FILE", help="ARPA, or one of KenLM's binary models.")],
    texts: Texts = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print a model's perplexity on a text, by token, by word and by character."""
    model = BinaryModel(lm, Normalisation()) if is_binary(lm) else read_arpa(lm, Normalisation())
    found = perplexity(model, sentences_in(texts or [None], as_tokens=True), as_tokens=True)
    counts = asdict(found)
    log10 = counts.pop("log_probability") / math.log(10)
    if as_json:
        rates = {name: getattr(found, name) for name in ("by_token", "by_word", "by_character", "unknown_percent")}
        finite = {name: rate if math.isfinite(rate) else None for name, rate in rates.items()}
        print(json.dumps(finite | {"log10_probability": log10} | counts))
        return
    print(f"perplexity {found.by_token:.3f} by token, {found.by_word:.3f} by word, ", end="")
    print(f"{found.by_character:.3f} by character; log10 probability {log10:.3f}")
    print(f"{found.sentences} sentences, {found.tokens} tokens, {found.words} words, {found.characters} characters")
    print(f"of the words, {found.unknown_words} unknown ({found.unknown_percent:.2f}%), not charged for their spelling")
    if found.unscored:
        print(f"{found.unscored} tokens are left out, because the model gives them no probability")


@app.command()
def mix(
    lms: Annotated[list[Path], typer.Argument(metavar="FILE.arpa...", help="Two models or more.")],
    dev: Annotated[Path | None, typer.Option(metavar="TEXT", help="Fit the weights on this text.")] = None,
    weights: Annotated[str | None, typer.Option(metavar="W,W,...", help="A weight for each model.")] = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Interpolate models into one."""
    if len(lms) < 2:
        raise HmmrecError("name two models or more")
    if (dev is None) == (weights is None):
        raise HmmrecError("give either --dev or --weights")
    shares = [] if weights is None else _shares(weights, len(lms))
    with text_output(output, overwrite) as file:
        lines = list(sentences_in([dev], as_tokens=True)) if dev else []
        models = [read_arpa(path, Normalisation()) for path in lms]
        vocabulary = Vocabulary(models)
        shares = shares or fit_weights(models, (vocabulary.sentence(line, True).tokens for line in lines)).tolist()
        for path, share in zip(lms, shares):
            log.info("weight %.4f: %s", share, path)
        write_arpa(interpolate(models, shares), file)


@app.command()
def prune(
    lm: Annotated[Path, typer.Argument(metavar="FILE.arpa")],
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Drop n-grams that lower perplexity by a smaller share, as 1e-8.")
    ] = None,
    size: Annotated[int | None, typer.Option(min=1, metavar="N", help="Keep at most this many n-grams.")] = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Leave out the n-grams that matter least."""
    if threshold is None and size is None:
        raise HmmrecError("give --threshold or --size")
    with text_output(output, overwrite) as file:
        model = read_arpa(lm)
        pruned = pruning.prune(model, threshold=threshold, size=size)
        log.info("kept %d of %d n-grams", len(pruned.keys) - 1, len(model.keys) - 1)
        write_arpa(pruned, file)


def _shares(written: str, count: int) -> list[float]:
    try:
        weights = [float(weight) for weight in written.replace(",", " ").split()]
    except ValueError:
        weights = []
    if len(weights) != count or not (all(weight >= 0 for weight in weights) and 0 < sum(weights) < math.inf):
        raise HmmrecError(f"--weights needs {count} numbers with commas between, none negative and not all 0")
    return [weight / sum(weights) for weight in weights]
