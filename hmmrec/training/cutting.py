"""Cutting the lines of pages once, since training reads each line many times and in any order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from hmmrec.errors import LineError
from hmmrec.files import replacing
from hmmrec.training.lines import Lines, Transcribed
from hmmrec.training.run import Run


def with_lines_cut(run: Run) -> Run:
    """Each such line becomes an image in the work folder, or is left out."""
    job, folder = run.job, run.workspace.folder / "cut-lines"
    if not any(line.utterance.cut for line in chain(job.lines, job.dev)):
        return run
    folder.mkdir(exist_ok=True)
    lines, dev = Lines(_usable(run, job.lines, folder / "train")), Lines(_usable(run, job.dev, folder / "dev"))
    if not lines:
        raise LineError("no line of the corpus can be used")
    return replace(run, job=replace(job, lines=lines, dev=dev))


def _usable(run: Run, lines: Lines, prefix: Path) -> Iterator[Transcribed]:
    faults = run.executor.map(partial(_cut, prefix), enumerate(lines), "cutting lines", len(lines))
    for number, (fault, line) in enumerate(zip(faults, lines)):
        if fault:
            run.skipped.add(line.utterance, fault)
        elif line.utterance.cut:
            yield line._replace(utterance=replace(line.utterance, path=Path(f"{prefix}-{number}.png"), cut=None))
        else:
            yield line


def _cut(prefix: Path, numbered: tuple[int, Transcribed]) -> LineError | None:
    path, cut = Path(f"{prefix}-{numbered[0]}.png"), numbered[1].utterance.cut
    try:
        if cut and not path.exists():
            with replacing(path) as scratch:
                cut.picture().save(scratch, compress_level=1)
    except LineError as error:
        return error
    return None
