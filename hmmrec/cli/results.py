"""Where `decode` and `align` put their results, and in which form."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hmmrec.corpus.utterance import Utterance, passed_on, successes
from hmmrec.errors import HmmrecError, LineError
from hmmrec.files import text_output

if TYPE_CHECKING:
    from hmmrec.recognizer.reading import Reading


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
        help="From xml, a page's own form, on: a file a page.  [default: tsv; xml for pages and a folder]",
    ),
]


def chosen_format(form: Format | None, lines: Sequence[Utterance], output: Path | None, signs: bool) -> Format:
    to_folder = output is not None and (output.is_dir() or not (output.suffix or output.exists() or str(output) == "-"))
    form = form or (
        Format.xml if to_folder and ((output and output.is_dir()) or any(line.cut for line in lines)) else Format.tsv
    )
    if form.is_paged and (signs or output is None):
        raise HmmrecError("a recording has no page" if signs else f"--format {form} needs a folder: -o FOLDER")
    return form


def write_results(
    lines: Sequence[Utterance],
    outcomes: "Iterable[Reading | LineError]",
    form: Format,
    output: Path | None,
    overwrite: bool,
    aligned: bool,
    **rows: Any,
) -> None:
    """An aligned page keeps the text of a line that failed, and gets its image, so that it can be trained on."""
    from hmmrec.export.rows import Rows

    verb = "aligned" if aligned else "read"
    if form.is_paged:
        from hmmrec.export.pages import write_pages

        assert output is not None
        named = (None if aligned and isinstance(own, LineError) else own for own in passed_on(lines, outcomes, verb))
        return write_pages(lines, named, output, form.value, overwrite=overwrite, images=aligned)
    inputs = (
        {line.origin.rpartition(":")[0] for line in lines[:: 1 + len(lines) // 100]}
        if output and output.exists()
        else ()
    )
    if output and any(Path(name).is_file() and output.samefile(name) for name in inputs):
        raise HmmrecError(f"{output} is an input, and inputs are never changed")
    with text_output(output, overwrite) as file:
        file.write((writer := Rows(form.value, **rows)).header)
        file.writelines(writer(line.id, reading) for line, reading in successes(lines, outcomes, verb))
