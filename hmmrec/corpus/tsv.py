"""The plain corpus: rows of `id, path, writer, text`, with paths relative to the file."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from hmmrec.corpus.recordings import is_source_name, is_video
from hmmrec.corpus.table import Row, Table, canonical_id
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError

log = logging.getLogger(__name__)
COLUMNS = ["id", "path", "writer", "text"]


def lists_sources(table: Table, folder: Path) -> bool:
    if table.columns:
        return "path" in table.columns
    return any(_names_source(row, folder) for row in table.rows[:20])


def utterances_of(table: Table, folder: Path) -> Iterator[Utterance]:
    columns, rows = table.columns or COLUMNS, table.rows
    if not table.columns and lists_sources(table, folder):
        rows = _without_titles(rows, folder)
    if rows and not any(len(row.fields) > 1 for row in rows):
        raise HmmrecError(f"{rows[0].origin}: expected id, path, writer and text, separated by tabs")
    return (_utterance(row, columns, folder) for row in rows)


def _names_source(row: Row, folder: Path) -> bool:
    name = row.fields[1] if len(row.fields) > 1 else ""
    return bool(name) and (is_source_name(name) or is_video(folder / name))


def _without_titles(rows: Sequence[Row], folder: Path) -> Sequence[Row]:
    """Rows above the first that names a source are a title or a header in other words."""
    first = next(i for i, row in enumerate(rows) if _names_source(row, folder))
    for row in rows[:first]:
        log.warning("%s: names no image or recording, so it is taken for a title or header", row.origin)
    return rows[first:]


def _utterance(row: Row, columns: list[str], folder: Path) -> Utterance:
    values, fault = dict(zip(columns, row.fields)), ""
    if any(row.fields[len(columns) :]):
        fault = f"the row has {len(row.fields)} columns, not {len(columns)}; is there a separator in the text?"
    elif "text" not in values:
        fault = "the row has no text column; the columns are id, path, writer and text"
    path = folder / values.get("path", "").replace("\\", "/")
    path = path.parent if path.name.startswith("*.") else path  # PHOENIX names a folder of frames so
    name = canonical_id(values.get("id") or path.stem)
    return Utterance(
        name, path, values.get("writer", ""), values.get("text", ""), row.origin, fault, values.get("region", "")
    )
