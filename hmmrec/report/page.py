"""The report's page. Its lines are data that a script shows a few at a time, so that many thousands stay usable."""

import base64
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import IO, Any

import jinja2
import numpy as np
from PIL import Image, ImageOps

from hmmrec.corpus.images import load_grey
from hmmrec.corpus.utterance import Utterance, passed_on
from hmmrec.errors import LineError
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.reading import Reading, Span
from hmmrec.recognizer.recognizer import Recognizer
from hmmrec.report.comparison import System

_HEIGHT, _WIDEST, _QUALITY = 56, 4000, 35


def write_report(
    file: IO[str], lines: Sequence[Utterance], systems: Mapping[str, Recognizer | Mapping[str, str]], jobs: int | None
) -> None:
    """The first system is a recognizer, whose boxes are drawn. Another may be texts by id."""
    first = next(iter(systems.values()))
    assert isinstance(first, Recognizer)
    normalise, inventory = first.model.normalisation, first.model.inventory
    readings = [list(_outcomes(system, lines, jobs)) for system in systems.values()]
    truths = [normalise(line.text) for line in lines]
    compared = [
        System(
            name,
            lines,
            truths,
            [normalise(own.text) if isinstance(own, Reading) else "" for own in outcomes],
            inventory.signs,
        )
        for name, outcomes in zip(systems, readings)
    ]

    def entry(index: int) -> str:
        line, outcomes = lines[index], [own[index] for own in readings]
        shown = {"id": line.id, "writer": line.writer, "truth": truths[index]}
        shown |= {} if inventory.signs else _picture(line, outcomes[0])
        data = shown | {"read": [_read(system, index, own) for system, own in zip(compared, outcomes)]}
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""), autoescape=True, undefined=jinja2.StrictUndefined
    )
    parts = {name: files(__package__).joinpath(f"page.{name}").read_text("utf-8") for name in ("css", "js")}
    writers = [system.by_writer() for system in compared]
    with Executor(jobs) as executor:
        file.writelines(
            environment.get_template("page.html").generate(
                systems=compared,
                scores=[system.score() for system in compared],
                writers=[
                    (name, [own[name] for own in writers])
                    for name in sorted(writers[0], key=lambda name: -writers[0][name][1])
                ],
                entries=executor.map(entry, range(len(lines)), "drawing lines"),
                direction=inventory.direction,
                measure="WER" if inventory.signs else "CER",
                **parts,
            )
        )


def _outcomes(
    system: Recognizer | Mapping[str, str], lines: Sequence[Utterance], jobs: int | None
) -> Iterator[Reading | LineError]:
    if isinstance(system, Recognizer):
        outcomes = passed_on(lines, system.recognize_corpus(lines, jobs), "read")
        return (replace(own, chars=()) if isinstance(own, Reading) else own for own in outcomes)
    return (Reading(system[line.id]) if line.id in system else LineError("it has no hypothesis") for line in lines)


def _read(system: System, index: int, outcome: Reading | LineError) -> dict[str, Any]:
    entry = {
        "errors": system.errors(index),
        "length": len(system.tokens(system.truths[index])),
        "words": system.differences(index),
    }
    if isinstance(outcome, LineError):
        return entry | {"fault": str(outcome)}
    return entry | {"sure": outcome.confidence, "sures": [round(word.confidence or 0, 2) for word in outcome.words]}


def _picture(line: Utterance, outcome: Reading | LineError) -> dict[str, Any]:
    """The line as a small image, and its words' boxes in thousandths of that."""
    try:
        grey = load_grey(line.source)
    except LineError:
        return {}
    levels = (grey.pixels - grey.pixels.min()) * (255 / (np.ptp(grey.pixels) or 1))
    image, encoded = ImageOps.contain(Image.fromarray(levels.astype(np.uint8)), (_WIDEST, _HEIGHT)), io.BytesIO()
    image.save(encoded, "JPEG", quality=_QUALITY, optimize=True)

    def box(span: Span) -> list[int]:
        corners = np.array([(span.left, span.top), (span.right, span.bottom)], float)
        corners = line.cut.strip.from_page(np.array(span.outline, float)) if line.cut else corners
        shares = (1000 * corners / (grey.width, grey.height)).clip(0, 1000)
        return np.r_[shares.min(0), np.ptp(shares, axis=0)].round().astype(int).tolist()

    boxes = list(map(box, outcome.words)) if isinstance(outcome, Reading) else []
    return {"image": base64.b64encode(encoded.getvalue()).decode(), "boxes": boxes}
