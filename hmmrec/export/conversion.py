"""From one form of a corpus to another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hmmrec.corpus import kaldi
from hmmrec.corpus.images import opened
from hmmrec.corpus.reading import read_corpus, read_transcripts
from hmmrec.corpus.recordings import is_recording, load_sequence
from hmmrec.corpus.table import read_table
from hmmrec.corpus.utterance import Utterance, passed_on, successes
from hmmrec.errors import HmmrecError, LineError
from hmmrec.export import corpora
from hmmrec.export.pages import write_pages
from hmmrec.export.rows import Rows, ctm_rows
from hmmrec.files import check_file_output, text_output
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.reading import Reading, Span

_MOST_FRAMES = 1 << 24


def convert(source: Path, target: Path, form: str, model: Model | None, overwrite: bool, jobs: int | None) -> None:
    """With a `model`, the lines' features take the place of their images."""
    if source.resolve().is_relative_to(target.resolve()):
        raise HmmrecError(f"{target} is or holds the input, and inputs are never changed")
    if form == "ctm" or kaldi.is_ctm(source):
        return _convert_words(source, target, form, overwrite)
    if form in ("page", "alto", "hocr"):
        lines = _sound(read_corpus(source))
        outcomes = passed_on(lines, _outcomes(_as_reading, lines, jobs), "converted")
        return write_pages(lines, outcomes, target, form, overwrite=overwrite, images=True)
    files = {"folder": target, "kaldi": target / "lines"}.get(form) or target.with_name(f"{target.stem}-lines")
    if form in ("tsv", "csv"):
        check_file_output(target, overwrite)
    if not overwrite and any((folder := files if form in ("tsv", "csv") else target).glob("*")):
        raise HmmrecError(f"{folder} is not empty; choose another name or pass --overwrite")
    if source.suffix.lower() == ".ark":
        entries = ((Utterance(key, source), matrix) for key, matrix in kaldi.read_archive(source))
        return _write(
            ((corpora.as_file(line, files, matrix), matrix) for line, matrix in entries), target, form, overwrite
        )
    lines, in_archives = _lines_of(source)

    def prepared(line: Utterance) -> tuple[Utterance, np.ndarray | None]:
        if not (in_archives or line.path.exists()):
            raise LineError(f"there is no file {line.path}")
        features = None
        if in_archives:
            features = kaldi.read_matrix(line.path, line.origin)
        elif model:
            features = model.front_end.frames(model.load(line.source)).astype(np.float32)
        elif form == "kaldi" and is_recording(line.path):
            features = load_sequence(line.path, _MOST_FRAMES)
        apart = form != "kaldi" or in_archives
        return corpora.as_file(line, files, features if apart else None, copy=form == "folder"), features

    done = successes(lines, _outcomes(prepared, _sound(lines), jobs), "converted")
    _write((own for _, own in done), target, form, overwrite)


def _write(lines: Iterator[tuple[Utterance, np.ndarray | None]], target: Path, form: str, overwrite: bool) -> None:
    if form == "kaldi":
        corpora.write_data_folder(lines, target)
    elif form == "folder":
        corpora.write_transcripts(line for line, _ in lines)
    else:
        corpora.write_table((line for line, _ in lines), target, form, overwrite)


def _lines_of(source: Path) -> tuple[list[Utterance], bool]:
    """And whether their paths are places in Kaldi's archives."""
    if source.suffix.lower() == ".scp" and source.name not in ("images.scp", "feats.scp"):
        return [Utterance(key, path, origin=origin) for key, path, origin in kaldi.read_scp(source)], True
    folder = source.parent if source.suffix.lower() == ".scp" else source
    if not kaldi.is_data_folder(folder):
        return read_corpus(source), False
    listing = source if folder != source else kaldi.listing_in(folder)
    return kaldi.read_data_folder(listing, True), listing.name == "feats.scp"


def _sound(lines: list[Utterance]) -> list[Utterance]:
    """It is no fault of a corpus to have no transcripts at all."""
    return lines if any(line.text for line in lines) else [replace(line, fault="") for line in lines]


def _as_reading(line: Utterance) -> Reading:
    with opened(line.source):
        return Reading(line.text)


def _outcomes[Result](
    function: Callable[[Utterance], Result], lines: Sequence[Utterance], jobs: int | None
) -> Iterator[Result | LineError]:
    def outcome(line: Utterance) -> Result | LineError:
        try:
            return LineError(line.fault) if line.fault else function(line)
        except LineError as error:
            return error

    with Executor(jobs) as executor:
        yield from executor.map(outcome, lines, "converting")


def _convert_words(source: Path, target: Path, form: str, overwrite: bool) -> None:
    """From CTM to rows of id and text, or from what `align` printed to CTM."""
    with text_output(target, overwrite) as file:
        if kaldi.is_ctm(source) and form in ("tsv", "kaldi"):
            return file.writelines(Rows(form)(line.id, Reading(line.text)) for line in read_transcripts(source))
        spans: dict[str, list[Span]] = {}
        for row in read_table(source).rows:
            if form != "ctm" or len(row.fields) != 6 or not all(field.isdecimal() for field in row.fields[2:]):
                raise HmmrecError(
                    f"{row.origin}: CTM is made from the rows that `align` prints, and becomes a TSV file"
                )
            left, right, top, bottom = map(int, row.fields[2:])
            spans.setdefault(row.fields[0], []).append(Span(row.fields[1], left, right, top, bottom))
        file.writelines(ctm_rows(name, own) for name, own in spans.items())
