"""Rows of a delimited text file, as people and spreadsheets save it."""

import csv
import logging
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines
from hmmrec.spool import Spool

log = logging.getLogger(__name__)
_SPREADSHEET_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_GUARDED = re.compile(r"^'(?='*[=+@-])")  # the apostrophe that keeps a spreadsheet from running a cell
_COLUMN_NAMES = {
    "id": ("id", "utterance", "line_id"),
    "path": ("path", "image", "file", "filename", "image_path", "folder", "video", "features"),
    "writer": ("writer", "hand", "speaker", "author", "signer"),
    "region": ("region", "paragraph"),
    "text": ("text", "transcript", "transcription", "hypothesis", "annotation", "gloss", "glosses"),
}
_SECOND_CHOICES = ("folder", "video", "features", "signer", "annotation", "gloss", "glosses")
_COLUMN_OF = {name: column for column, names in _COLUMN_NAMES.items() for name in names}


class Row(NamedTuple):
    origin: str
    fields: list[str]


@dataclass(frozen=True)
class Table:
    """`columns` holds a header row's names, in hmmrec's own words; it is empty if the file has no header."""

    columns: list[str]
    rows: Sequence[Row]
    tabbed: bool


def read_table(path: PathLike | None) -> Table:
    """Read a file that is separated by tabs, or else by semicolons, commas or bars, less blank and title rows."""
    name = path or "standard input"
    lines = ((f"{name}:{n}", line) for n, line in enumerate(read_lines(path), 1) if line.strip(" \t\xa0,;|\x1a"))
    first = list(islice(lines, 20))
    separator, tabbed = _separator([line for _, line in first]), any("\t" in line for _, line in first)
    rows = Spool(Row(origin, _split(line, separator, origin)) for origin, line in chain(first, lines))
    for index, row in enumerate(islice(rows, 10)):
        names = [field.lower().replace(" ", "_") for field in row.fields]
        taken = {_COLUMN_OF[name] for name in names if name in _COLUMN_OF and name not in _SECOND_CHOICES}
        columns = [
            _COLUMN_OF.get(name, "") * (name not in _SECOND_CHOICES or _COLUMN_OF[name] not in taken) for name in names
        ]
        if "id" in columns and ("path" in columns or "text" in columns):
            for above in rows[:index]:
                if sum(map(bool, above.fields)) > 1:
                    log.warning("%s: stands above the header, so it is taken for a title", above.origin)
            return Table(columns, rows[index + 1 :], tabbed)
    return Table([], rows, tabbed)


def _separator(lines: list[str]) -> str:
    """A tab, unless another mark parts more rows; then whichever mark most often ends the first field."""
    firsts = [match[0] for line in lines if "\t" not in line and (match := re.search("[;,|]", line))]
    if sum("\t" in line for line in lines) >= len(firsts):
        return "\t"
    return max(";,|", key=firsts.count) if len(firsts) > len(lines) / 2 else "\t"


def _split(line: str, separator: str, origin: str) -> list[str]:
    if separator == "\t":
        # In plain TSV a quotation mark is text, unless a spreadsheet has doubled it or quoted every field.
        fields = line.split("\t")
        quoted = len(fields) > 1 and all(_SPREADSHEET_QUOTED.fullmatch(field) for field in fields[:2])
        fields = [_unquoted(field) if quoted or '""' in field[1:-1] else field for field in fields]
    else:
        try:
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise HmmrecError(f"{origin}: unbalanced quotation marks ({error}); a row must be one line") from error
        fields = [_GUARDED.sub("", field) for field in fields]
    return [field.strip() for field in fields]


def _unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if _SPREADSHEET_QUOTED.fullmatch(field) else field


def canonical_id(name: str) -> str:
    """Ids come from file names, whose Unicode form differs between systems."""
    return unicodedata.normalize("NFC", name)
