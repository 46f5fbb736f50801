"""Recognising a corpus by what it is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hmmrec.corpus.folder import bare_source, read_folder
from hmmrec.corpus.images import is_image_name
from hmmrec.corpus.phoenix import is_stm, read_stm, root_of_paths
from hmmrec.corpus.recordings import is_recording_name, is_source_name
from hmmrec.corpus.table import Table, canonical_id, read_table
from hmmrec.corpus.tsv import lists_sources, utterances_of
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike


def read_corpus(source: PathLike, transcripts: bool = True, signs: bool | None = None) -> list[Utterance]:
    """The lines of a table or of a folder. Without `transcripts`, no line carries a text.

    `signs` says whether a folder is searched for recordings or for line images; by default its transcripts decide.
    """
    path = Path(source)
    if path.is_dir():
        utterances = read_folder(path, transcripts, signs)
    elif is_source_name(path):
        what = "an image" if is_image_name(path) else "one recording"
        raise HmmrecError(f"{path} is {what}; a corpus is a TSV file or a folder of such files with .gt.txt files")
    else:
        utterances = utterances_of(read_table(path), root_of_paths(path))
    if not utterances:
        raise HmmrecError(f"{path}: holds no {'recordings' if signs else 'lines'}")
    return _unique(utterances if transcripts else [replace(line, text="", fault="") for line in utterances])


def read_inputs(sources: Iterable[PathLike], signs: bool = False) -> list[Utterance]:
    """What to recognise, from corpora and bare sources. Bare sources with one name are known by their paths."""
    paths = [Path(source) for source in sources]
    bare = {path: bare_source(path) for path in paths if _is_bare(path, signs)}
    names = Counter(line.id for line in bare.values())
    bare |= {path: replace(line, id=path.as_posix()) for path, line in bare.items() if names[line.id] > 1}
    parts = [[bare[path]] if path in bare else read_corpus(path, False, signs) for path in dict.fromkeys(paths)]
    return _unique([line for part in parts for line in part])


def _is_bare(path: Path, signs: bool) -> bool:
    if not path.is_dir():
        return is_source_name(path)
    inside = list(path.iterdir()) if signs else []
    return any(map(is_image_name, inside)) and not any(map(is_recording_name, inside))


def read_transcripts(source: PathLike | None) -> list[Utterance]:
    """The texts of a corpus, an STM file, or `id<TAB>text` rows as `decode` prints them. None is standard input."""
    if source is not None and Path(source).is_dir():
        return read_corpus(source)
    if source is not None and is_stm(source):
        return _unique(read_stm(source))
    table, folder = read_table(source), Path(source or "").parent
    if (table.columns or any(len(row.fields) > 2 for row in table.rows)) and lists_sources(table, folder):
        return _unique(utterances_of(table, folder))
    return _unique(_id_and_text(table))


def _id_and_text(table: Table) -> list[Utterance]:
    columns, lines, rows = table.columns or ["id", "text"], [], table.rows
    if not table.tabbed and not table.columns and 2 * sum(" " in row.fields[0] for row in rows) > len(rows):
        raise HmmrecError(f"{rows[0].origin}: expected a tab between the id and the text")
    if rows and all(len(row.fields) == 2 and is_source_name(row.fields[1]) for row in rows):
        raise HmmrecError(f"{rows[0].origin}: the rows name files and have no text")
    for row in rows:
        if any(row.fields[len(columns) :]):
            raise HmmrecError(f"{row.origin}: expected an id and a text, but the row has {len(row.fields)} columns")
        values = dict(zip(columns, row.fields))
        lines.append(Utterance(canonical_id(values.get("id", "")), Path(), "", values.get("text", ""), row.origin))
    return lines


def _unique(utterances: list[Utterance]) -> list[Utterance]:
    seen: dict[str, Utterance] = {}
    for line in utterances:
        if (first := seen.setdefault(line.id, line)) is not line:
            raise HmmrecError(f"{line.origin}: the id {line.id!r} is already used at {first.origin}")
    return utterances
