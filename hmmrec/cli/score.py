import json
import logging
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

log = logging.getLogger(__name__)


class Rules(StrEnum):
    strict = "strict"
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
        Rules, typer.Option(case_sensitive=False, help="phoenix: as that corpus is officially scored.")
    ] = Rules.strict,
) -> None:
    """Print word and character error rates."""
    from hmmrec.evaluation import scoring

    result = scoring.score(reference, hypotheses, ignore, rules.value)
    for name in result.missing:
        log.warning("%s has no hypothesis; it counts as deleted", name)
    if result.extra:
        log.warning(
            "%d hypotheses have no reference and are not counted, such as %s", len(result.extra), result.extra[0]
        )
    deleted, inserted = map(result.words.share, (result.words.deletions, result.words.insertions))
    if as_json:
        print(
            json.dumps(
                {"wer": result.wer, "cer": result.cer, "del": deleted, "ins": inserted, **asdict(result)},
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
