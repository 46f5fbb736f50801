"""Writing a corpus as a table, a Kaldi data folder, or a folder with `.gt.txt` files."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hmmrec.corpus.utterance import Utterance
from hmmrec.export.rows import csv_row, kaldi_id, tsv_row
from hmmrec.files import replacing, safe_path, text_output


def as_file(line: Utterance, folder: Path, features: np.ndarray | None = None, copy: bool = False) -> Utterance:
    """With a file of its own in `folder`, unless it has one already. Raises LineError."""
    if features is None and line.cut is None and not copy:
        return line
    picture, suffix = (
        line.cut and line.cut.picture(),
        ".npy" if features is not None else ".png" if line.cut else line.path.suffix,
    )
    (path := folder / safe_path(line.id + suffix)).parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch:
        if features is not None:
            np.save(scratch, features)
        elif picture:
            picture.save(scratch)
        else:
            shutil.copyfile(line.path, scratch)
    return replace(line, path=path, cut=None)


def write_table(lines: Iterable[Utterance], path: Path, form: str, overwrite: bool) -> None:
    row: Callable[[Sequence[str]], str] = csv_row if form == "csv" else tsv_row
    with text_output(path, overwrite) as file:
        file.write(row(["id", "path", "writer", "text"]) * (form == "csv"))
        for line in lines:
            source = Path(os.path.relpath(line.path.resolve(), path.parent.resolve())).as_posix()
            file.write(row([line.id, source, line.writer, " ".join(line.text.split())]))


def write_transcripts(lines: Iterable[Utterance]) -> None:
    """Beside their files."""
    for line in lines:
        with text_output(line.path.with_suffix(".gt.txt"), overwrite=True) as file:
            file.write(line.text + "\n")


def write_data_folder(lines: Iterable[tuple[Utterance, np.ndarray | None]], folder: Path) -> None:
    """Sorted as Kaldi wants it. Lines that come with features fill `feats.ark`."""
    tables, archive = defaultdict[str, dict[str, str]](dict), folder.absolute() / "feats.ark"
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(archive) as scratch:
        scratch.touch()
        for line, features in lines:
            key = kaldi_id(line.id)
            tables["text"][key], tables["utt2spk"][key] = " ".join(line.text.split()), kaldi_id(line.writer or line.id)
            if features is not None:
                tables["feats.scp"][key] = f"{archive}:{_append(scratch, key, features)}"
            if line.path.suffix != ".npy":
                tables["images.scp"][key] = str(line.path.resolve())
    if "feats.scp" not in tables:
        archive.unlink()
    for key, writer in sorted(tables["utt2spk"].items()):
        tables["spk2utt"][writer] = f"{tables['spk2utt'].get(writer, '')} {key}".lstrip()
    for name, table in tables.items():
        with text_output(folder / name, overwrite=True) as file:
            file.writelines(f"{key} {value}".rstrip() + "\n" for key, value in sorted(table.items()))


def _append(archive: Path, key: str, matrix: np.ndarray) -> int:
    """In Kaldi's binary form; returns the offset. Kaldi's own writer cannot take a path with a comma in it."""
    with archive.open("ab") as file:
        file.write(key.encode() + b" ")
        offset = file.tell()
        file.write(b"\0BFM " + b"".join(b"\4" + size.to_bytes(4, "little") for size in matrix.shape))
        file.write(matrix.astype("<f4").tobytes())
    return offset
