"""Cutting the lines of pages once, since training reads each line many times and in any order."""

from dataclasses import replace
from pathlib import Path

from hmmrec.errors import LineError
from hmmrec.files import replacing
from hmmrec.training.lines import Transcribed
from hmmrec.training.run import Run


def with_lines_cut(run: Run) -> Run:
    """Each such line becomes an image in the work folder, or is left out."""
    job, folder = run.job, run.workspace.folder / "cut-lines"
    if not any(line.utterance.cut for line in job.lines + job.dev):
        return run
    folder.mkdir(exist_ok=True)
    lines, dev = _cut(run, job.lines, folder / "train"), _cut(run, job.dev, folder / "dev")
    if not lines:
        raise LineError("no line of the corpus can be used")
    return replace(run, job=replace(job, lines=lines, dev=dev))


def _cut(run: Run, lines: list[Transcribed], prefix: Path) -> list[Transcribed]:
    def cut(number: int) -> Transcribed | LineError:
        line, path = lines[number], Path(f"{prefix}-{number}.png")
        if line.utterance.cut is None:
            return line
        try:
            if not path.exists():
                with replacing(path) as scratch:
                    line.utterance.cut.picture().save(scratch, compress_level=1)
        except LineError as error:
            return error
        return replace(line, utterance=replace(line.utterance, path=path, cut=None))

    outcomes = list(run.executor.map(cut, range(len(lines)), "cutting lines"))
    for line, outcome in zip(lines, outcomes):
        if isinstance(outcome, LineError):
            run.skipped.add(line.utterance, outcome)
    return [outcome for outcome in outcomes if isinstance(outcome, Transcribed)]
