"""Recognising a corpus by what it is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hmmrec.corpus.folder import bare_image, read_folder
from hmmrec.corpus.images import is_image_name
from hmmrec.corpus.table import Table, canonical_id, read_table
from hmmrec.corpus.tsv import lists_images, utterances_of
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike


def read_corpus(source: PathLike, transcripts: bool = True) -> list[Utterance]:
    """The lines of a TSV file or of a folder. Without `transcripts`, no line carries a text."""
    path = Path(source)
    if path.is_dir():
        utterances = read_folder(path, transcripts)
    elif is_image_name(path):
        raise HmmrecError(f"{path} is an image; a corpus is a TSV file or a folder of images with .gt.txt files")
    else:
        utterances = utterances_of(read_table(path), path.parent)
    if not utterances:
        raise HmmrecError(f"{path}: holds no lines")
    return _unique(utterances if transcripts else [replace(line, text="", fault="") for line in utterances])


def read_inputs(sources: Iterable[PathLike]) -> list[Utterance]:
    """Lines to recognise, from corpora and bare images. Bare images with one name are known by their paths."""
    paths = [Path(source) for source in sources]
    images = {path: bare_image(path) for path in paths if is_image_name(path) and not path.is_dir()}
    names = Counter(image.id for image in images.values())
    images |= {path: replace(image, id=path.as_posix()) for path, image in images.items() if names[image.id] > 1}
    parts = [[images[path]] if path in images else read_corpus(path, False) for path in dict.fromkeys(paths)]
    return _unique([line for part in parts for line in part])


def read_transcripts(source: PathLike | None) -> list[Utterance]:
    """The texts of a corpus, or of `id<TAB>text` rows as `decode` prints them. None is standard input."""
    if source is not None and Path(source).is_dir():
        return read_corpus(source)
    table = read_table(source)
    if lists_images(table) and (table.columns or any(len(row.fields) > 2 for row in table.rows)):
        return _unique(utterances_of(table, Path()))
    return _unique(_id_and_text(table))


def _id_and_text(table: Table) -> list[Utterance]:
    columns, lines, rows = table.columns or ["id", "text"], [], table.rows
    if not table.tabbed and not table.columns and 2 * sum(" " in row.fields[0] for row in rows) > len(rows):
        raise HmmrecError(f"{rows[0].origin}: expected a tab between the id and the text")
    if rows and all(len(row.fields) == 2 and is_image_name(row.fields[1]) for row in rows):
        raise HmmrecError(f"{rows[0].origin}: the rows name images and have no text")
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
