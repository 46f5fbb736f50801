from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from hmmrec.cli.shared import Corpus, Jobs, ModelFolder, Output, Overwrite
from hmmrec.errors import HmmrecError
from hmmrec.files import text_output
lazy from hmmrec.corpus.reading import read_corpus, read_transcripts
lazy from hmmrec.corpus.utterance import Skipped, check_not_input
lazy from hmmrec.model.folder import holds_model
lazy from hmmrec.recognizer.recognizer import Recognizer, load
lazy from hmmrec.report.page import write_report


def report(
    model: ModelFolder,
    corpus: Corpus,
    against: Annotated[
        Path | None, typer.Option(metavar="MODEL|FILE", help="A second system: a model, or its hypotheses.")
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
) -> None:
    """Read a transcribed corpus, and write one HTML page about the errors."""
    with text_output(output, overwrite) as file:
        recognizer, skipped = load(model), Skipped()
        systems: dict[str, Recognizer | Mapping[str, str]] = {model.resolve().name: recognizer}
        lines = read_corpus(corpus, signs=recognizer.model.inventory.signs)
        check_not_input(output, lines, against)
        for line in lines:
            if line.fault or not line.text:
                skipped.add(line, line.fault or "the transcript is empty")
        if not (lines := [line for line in lines if line.key not in skipped.reasons]):
            raise HmmrecError(f"{corpus}: no line has a transcript to compare with")
        if against:
            other = (
                load(against) if holds_model(against) else {line.id: line.text for line in read_transcripts(against)}
            )
            if isinstance(other, Mapping) and not any(line.id in other for line in lines):
                raise HmmrecError(f"{against} has none of the corpus's ids")
            name = against.resolve().name
            systems[f"{name} (second)" if name in systems else name] = other
        write_report(file, lines, systems, jobs)
