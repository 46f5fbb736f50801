import json
import logging
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

lazy from hmmrec.evaluation import scoring

log = logging.getLogger(__name__)


class Rules(StrEnum):
    strict = "strict"
    arabic = "arabic"
    phoenix = "phoenix"


def score(
    reference: Annotated[
        Path, typer.Argument(metavar="REFERENCE", help="A corpus, an STM file, or rows of id<TAB>text.")
    ],
    hypotheses: Annotated[
        Path | None, typer.Argument(metavar="[HYPOTHESES]", help="Rows of id<TAB>text.  [default: standard input]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    ignore: Annotated[str, typer.Option(metavar="CHARS", help="Delete these characters from both sides first.")] = "",
    rules: Annotated[
        Rules, typer.Option(case_sensitive=False, help="arabic: add folded figures. phoenix: that corpus's scoring.")
    ] = Rules.strict,
) -> None:
    """Print word and character error rates."""
    texts = scoring.texts_of(hypotheses)  # standard input can be read only once
    result = scoring.score(reference, texts, ignore, "phoenix" if rules == Rules.phoenix else "strict")
    folded = scoring.score(reference, texts, ignore, "arabic") if rules == Rules.arabic else None
    for name in result.missing:
        log.warning("%s has no hypothesis; it counts as deleted", name)
    if result.extra:
        log.warning(
            "%d hypotheses have no reference and are not counted, such as %s", len(result.extra), result.extra[0]
        )
    deleted, inserted = map(result.words.share, (result.words.deletions, result.words.insertions))
    if as_json:
        more = {"folded": {"wer": folded.wer, "cer": folded.cer}} if folded else {}
        print(
            json.dumps(
                {"wer": result.wer, "cer": result.cer, "del": deleted, "ins": inserted, **asdict(result)} | more,
                ensure_ascii=False,
            )
        )
        return
    for name, rate, unit in (("WER", result.words, "words"), ("CER", result.characters, "characters")):
        print(
            f"{name} {rate.rate:.2f}% (95% interval {rate.interval[0]:.2f} to {rate.interval[1]:.2f}): "
            f"{rate.substitutions} substitutions, {rate.deletions} deletions, {rate.insertions} insertions "
            f"in {rate.length} {unit}"
        )
    print(f"{result.lines} lines, {len(result.missing)} with no hypothesis")
    print(f"del/ins {deleted:.2f}/{inserted:.2f}, in percent of the words")
    if folded:
        print(f"with Arabic folding: WER {folded.wer:.2f}%, CER {folded.cer:.2f}%")
