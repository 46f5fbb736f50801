"""Every line that cannot be used, and every line that two parts share."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hmmrec.checking.characters import character_notes
from hmmrec.corpus.reading import read_unchecked
from hmmrec.corpus.recordings import is_recording, is_video, load_sequence
from hmmrec.corpus.transcripts import transcript_fault
from hmmrec.corpus.utterance import Utterance
from hmmrec.corpus.video import frames_in
from hmmrec.errors import HmmrecError, LineError
from hmmrec.features.measured_line import measure_line
from hmmrec.neural.video.options import CLIP_FRAMES
from hmmrec.parallel.executor import Executor
from hmmrec.text.normalisation import Normalisation

_PARTS = ("train.tsv", "dev.tsv", "test.tsv")
_MOST_FRAMES = 1_000_000
_CROWDED, _LONG_ENOUGH = 2.5, 20  # times the usual letters a stroke; letters


class Findings(NamedTuple):
    """A fault loses a line or spoils a result; a note may be as it should. Each starts with file:line."""

    lines: list[Utterance]
    faults: list[str]
    notes: list[str]


class _Look(NamedTuple):
    fault: str = ""
    digest: bytes = b""
    strokes: float = 0.0
    width: int = 0  # of a recording's features


def check_corpora(sources: Sequence[Path], jobs: int | None = None) -> Findings:
    """Each source is a part. A folder with train.tsv stands for the tables in it."""
    parts, faults, normalise = list[list[Utterance]](), list[str](), Normalisation()
    for source in sources:
        tables = [source / name for name in _PARTS if (source / _PARTS[0]).is_file() and (source / name).is_file()]
        for path in tables or [source]:
            try:
                parts.append(list(read_unchecked(path)))
            except HmmrecError as error:
                faults.append(str(error))
    lines, part_of = [line for part in parts for line in part], [n for n, part in enumerate(parts) for _ in part]
    with Executor(jobs) as executor:
        looks = list(executor.map(_look, lines, "checking"))
    texts, usual_width = [normalise(line.text) for line in lines], _commonest([look.width for look in looks])
    for line, look, text in zip(lines, looks, texts):
        odd = f"the features have {look.width} numbers a frame, and most have {usual_width}" * (
            look.width not in (0, usual_width)
        )
        reasons = dict.fromkeys((transcript_fault(line, text, is_recording(line.path)), look.fault, odd))
        faults += [f"{line.origin}: {reason.removeprefix(f'{line.origin}: ')}" for reason in reasons if reason]
    ids = [(part, line.id) for part, line in zip(part_of, lines)]
    faults += [
        f"{lines[n].origin}: the id {lines[n].id!r} is already used at {lines[first].origin}"
        for n, first in _repeats(ids)
    ]
    notes = list[str]()
    for n, first in _repeats([look.digest for look in looks]):
        apart = part_of[n] != part_of[first]
        (faults if apart else notes).append(
            f"{lines[n].origin}: has the same source as {lines[first].origin}" + ", in another part" * apart
        )
    written = [(line, text) for line, text in zip(lines, texts) if not is_recording(line.path)]
    sentences = [text * (len(text) >= _LONG_ENOUGH and bool(look.strokes)) for text, look in zip(texts, looks)]
    shared = [
        (n, first)
        for n, first in _repeats(sentences)
        if part_of[n] != part_of[first] and looks[n].digest != looks[first].digest
    ]
    notes += [f"{lines[n].origin}: has the same text as {lines[first].origin}, in another part" for n, first in shared]
    return Findings(lines, faults, [*notes, *_odd_lengths(lines, looks, texts), *character_notes(written)])


def _look(line: Utterance) -> _Look:
    if line.fault and not line.path.name:
        return _Look()
    try:
        if is_video(line.path):
            digest, frames = hashlib.sha256(), 0
            for frames, frame in enumerate(frames_in(line.path, _MOST_FRAMES), 1):  # noqa: B007
                digest.update(frame().tobytes())
            return _Look(
                f"it has {frames} frames, and one clip needs {CLIP_FRAMES}" * (frames < CLIP_FRAMES), digest.digest()
            )
        if is_recording(line.path):
            rows = load_sequence(line.path, _MOST_FRAMES)
            return _Look("", hashlib.sha256(rows.tobytes()).digest(), width=rows.shape[1])
        if (shape := (measured := measure_line(line.source, "ltr")).geometry) is None:
            return _Look("the image is blank")
    except LineError as error:
        return _Look(str(error))
    return _Look("", hashlib.sha256(measured.image.pixels.tobytes()).digest(), (shape.right - shape.left) / shape.pitch)


def _commonest(widths: list[int]) -> int:
    return int(np.bincount([width for width in widths if width] or [0]).argmax())


def _repeats(keys: Sequence[object]) -> Iterator[tuple[int, int]]:
    """Where a key that is not empty comes again, and where it first came."""
    seen: dict[object, int] = {}
    return ((number, seen[key]) for number, key in enumerate(keys) if key and seen.setdefault(key, number) != number)


def _odd_lengths(lines: Sequence[Utterance], looks: Sequence[_Look], texts: Sequence[str]) -> Iterator[str]:
    usual = float(
        np.median([look.strokes / len(text) for look, text in zip(looks, texts) if look.strokes and text] or [1])
    )
    for line, look, text in zip(lines, looks, texts):
        room = look.strokes / usual
        if look.strokes and text and not 1 / _CROWDED < (len(text) + 4) / (room + 4) < _CROWDED:
            yield f"{line.origin}: the transcript has {len(text)} letters, and the image looks like about {room:.0f}"
