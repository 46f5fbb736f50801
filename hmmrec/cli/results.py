"""Where `decode` and `align` put their results, and in which form."""

import os
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from hmmrec.corpus.utterance import Utterance, check_not_input, passed_on, successes
from hmmrec.errors import HmmrecError, LineError
from hmmrec.files import text_output
lazy from hmmrec.export.pages import write_pages
lazy from hmmrec.export.rows import Rows
lazy from hmmrec.recognizer.reading import Reading


class Format(StrEnum):
    tsv = "tsv"
    csv = "csv"
    json = "json"
    kaldi = "kaldi"
    ctm = "ctm"
    xml = "xml"
    page = "page"
    alto = "alto"
    hocr = "hocr"

    @property
    def is_paged(self) -> bool:
        return self in (Format.xml, Format.page, Format.alto, Format.hocr)


FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="xml is a page's own form.  [default: tsv; xml for pages and a folder]",
    ),
]


Destination = Annotated[
    str | None, typer.Option("--output", "-o", metavar="OUT", help="A file, or a FOLDER/.  [default: standard output]")
]


def chosen(form: Format | None, lines: Sequence[Utterance], out: str | None, signs: bool) -> tuple[Format, Path | None]:
    output = Path(out) if out and out != "-" else None
    unmade = output and not (output.suffix or output.exists()) and any(line.cut for line in lines)
    form = form or (
        Format.xml if output and (unmade or output.is_dir() or str(out).endswith(("/", os.sep))) else Format.tsv
    )
    if form.is_paged and (signs or output is None):
        raise HmmrecError("a recording has no page" if signs else f"--format {form} needs a folder: -o FOLDER")
    return form, output


def write_results(
    lines: Sequence[Utterance],
    outcomes: Iterable[Reading | LineError],
    form: Format,
    output: Path | None,
    overwrite: bool,
    aligned: bool,
    **rows: Any,
) -> None:
    """An aligned page keeps the text of a line that failed, and gets its image, so that it can be trained on."""
    verb = "aligned" if aligned else "read"
    if form.is_paged:
        assert output is not None
        named = (None if aligned and isinstance(own, LineError) else own for own in passed_on(lines, outcomes, verb))
        return write_pages(lines, named, output, form.value, overwrite=overwrite, images=aligned)
    check_not_input(output, lines)
    with text_output(output, overwrite) as file:
        file.write((writer := Rows(form.value, **rows)).header)
        file.writelines(writer(line.id, reading) for line, reading in successes(lines, outcomes, verb))
