"""Writing rendered lines as a corpus."""

from pathlib import Path

import numpy as np

from hmmrec.corpus.rendered import default_font, render_line
from hmmrec.corpus.utterance import MAX_LETTERS
from hmmrec.errors import HmmrecError
from hmmrec.files import read_lines
from hmmrec.parallel.executor import Executor
from hmmrec.text.bidi import main_direction
from hmmrec.text.normalisation import Normalisation


def write_rendered_corpus(
    text: Path, folder: Path, copies: int, font: Path | None, seed: int, jobs: int | None
) -> None:
    """A folder of images with `.gt.txt` files."""
    if folder.exists() and any(folder.iterdir()):
        raise HmmrecError(f"{folder} is not empty; name a new folder")
    rows = list(map(Normalisation(), read_lines(text)))
    for number, row in enumerate(rows, 1):
        if len(row) > MAX_LETTERS:
            raise HmmrecError(f"{text}:{number}: has {len(row)} letters; the limit for a line is {MAX_LETTERS}")
    if not (lines := [row for row in rows if row] * copies):
        raise HmmrecError(f"{text}: holds no text")
    direction, face = main_direction(rows), font or default_font()
    folder.mkdir(parents=True, exist_ok=True)

    def write(number: int) -> None:
        render_line(lines[number], direction, face, np.random.default_rng([seed, number])).save(
            folder / f"{number:06}.png"
        )
        (folder / f"{number:06}.gt.txt").write_text(lines[number] + "\n", "utf-8")

    with Executor(jobs) as executor:
        list(executor.map(write, range(len(lines)), "rendering"))
