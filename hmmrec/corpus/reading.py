"""Recognising a corpus by what it is."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from hmmrec.corpus.folder import bare_source, read_folder
from hmmrec.corpus.images import is_image_name
from hmmrec.corpus.kaldi import is_ctm, is_data_folder, listing_in, read_ctm, read_data_folder, read_text
from hmmrec.corpus.phoenix import is_stm, read_stm, root_of_paths
from hmmrec.corpus.recordings import is_recording_name, is_source_name
from hmmrec.corpus.table import Table, canonical_id, read_table
from hmmrec.corpus.tsv import lists_sources, utterances_of
from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike
from hmmrec.spool import Spool
lazy from hmmrec.corpus.pages.reading import pages_in_zip, pages_on_disk


class _NoPages(HmmrecError):
    pass


def read_corpus(source: PathLike, transcripts: bool = True, signs: bool | None = None) -> list[Utterance]:
    """The lines of a table, a folder, a page's XML or a zip of pages. Without `transcripts`, no line carries a text.

    `signs` says whether a folder is searched for recordings or for line images; by default its transcripts decide.
    """
    return _unique(list(read_unchecked(source, transcripts, signs)))


def spooled_corpus(source: PathLike, transcripts: bool = True, signs: bool | None = None) -> Spool[Utterance]:
    """The same, for a corpus of any size."""
    return _unique(Spool(read_unchecked(source, transcripts, signs)))


def read_unchecked(source: PathLike, transcripts: bool = True, signs: bool | None = None) -> Iterator[Utterance]:
    """The same one by one, though ids may repeat."""
    path = Path(source)
    utterances: Iterable[Utterance]
    if is_data_folder(path):
        if (listing := listing_in(path)).name != "images.scp":
            raise HmmrecError(f"{path} has features and no images.scp; make a table of it with `hmmrec convert`")
        utterances = read_data_folder(listing, transcripts)
    elif path.is_dir():
        utterances = read_folder(path, transcripts, signs)
    elif _holds_pages(path):
        pages = (
            pages_in_zip(path, not transcripts) if path.suffix.lower() == ".zip" else pages_on_disk([path], path.parent)
        )
        if not pages:
            raise _NoPages(f"{path}: holds neither PAGE nor ALTO")
        utterances = (line for _, lines in pages for line in lines)
    elif is_source_name(path):
        what = "an image" if is_image_name(path) else "one recording"
        raise HmmrecError(f"{path} is {what}; a corpus is a TSV file or a folder of such files with .gt.txt files")
    else:
        utterances = utterances_of(read_table(path), root_of_paths(path))
    if (first := next(utterances := iter(utterances), None)) is None:
        raise HmmrecError(f"{path}: holds no {'recordings' if signs else 'lines'}")
    lines = chain([first], utterances)
    return lines if transcripts else (replace(line, text="", fault="") for line in lines)


def _holds_pages(path: Path) -> bool:
    return path.suffix.lower() in (".xml", ".zip")


def read_inputs(sources: Iterable[PathLike], signs: bool = False) -> Spool[Utterance]:
    """What to recognise, from corpora and bare sources. Bare sources with one name are known by their paths."""
    paths = [Path(source) for source in sources]
    bare = {path: bare_source(path) for path in paths if _is_bare(path, signs)}
    names = Counter(line.id for line in bare.values())
    bare |= {path: replace(line, id=path.as_posix()) for path, line in bare.items() if names[line.id] > 1}
    parts = list[Sequence[Utterance]]()
    for path in dict.fromkeys(paths):
        try:
            parts.append([bare[path]] if path in bare else Spool(read_unchecked(path, False, signs)))
        except _NoPages:  # `export/*` names its METS file too
            if not parts and path == paths[-1]:
                raise
    # `pages/*` names each page's image as well as its XML.
    described = {line.path for part in parts for line in part if line.cut} if parts[1:] else set()
    parts = [part for part in parts if part[0].cut or Path(os.path.abspath(part[0].path)) not in described]
    return _unique(Spool(chain.from_iterable(parts)))


def _is_bare(path: Path, signs: bool) -> bool:
    if not path.is_dir():
        return is_source_name(path)
    inside = list(path.iterdir()) if signs else []
    return any(map(is_image_name, inside)) and not any(map(is_recording_name, inside))


def read_transcripts(source: PathLike | None) -> list[Utterance]:
    """The texts of a corpus, an STM or CTM file, or `id<TAB>text` rows from `decode`. None is standard input."""
    if source is not None:
        if is_data_folder(path := Path(source)):
            return read_data_folder(listing_in(path), True)
        if path.is_dir() or _holds_pages(path):
            return read_corpus(path)
        if path.name == "text":
            return read_text(path)
        if is_stm(path) or is_ctm(path):
            return _unique((read_stm if is_stm(path) else read_ctm)(path))
    table, folder = read_table(source), Path(source or "").parent
    if (table.columns or any(len(row.fields) > 2 for row in table.rows)) and lists_sources(table, folder):
        return _unique(list(utterances_of(table, folder)))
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


def _unique[Lines: Sequence[Utterance]](utterances: Lines) -> Lines:
    """Hashes take far less memory than ids."""
    hashes = np.sort(np.fromiter((hash(line.id) for line in utterances), np.int64))
    repeated, origins = set(hashes[1:][hashes[1:] == hashes[:-1]].tolist()), dict[str, str]()
    for line in (line for line in utterances if hash(line.id) in repeated) if repeated else ():
        if line.id in origins:
            raise HmmrecError(f"{line.origin}: the id {line.id!r} is already used at {origins[line.id]}")
        origins[line.id] = line.origin
    return utterances
