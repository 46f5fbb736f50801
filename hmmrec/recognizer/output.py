"""Readings as users get them: rows, JSON objects and lattice files."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import regex

from hmmrec.files import check_output, text_output
from hmmrec.recognizer.line_lattice import Alternative
from hmmrec.recognizer.reading import Reading, Span

_UNSAFE_IN_A_NAME = regex.compile(r"[^\w.-]|^\.")


def as_rows(name: str, reading: Reading, nbest: int | None) -> str:
    if nbest is None:
        return f"{name}\t{reading.text}"
    ranked = enumerate(_alternatives(reading, nbest), 1)
    return "\n".join(f"{name}\t{other.text}\t{rank}\t{other.score:.3f}" for rank, other in ranked)


def as_json(name: str, reading: Reading, nbest: int | None) -> str:
    words = [_fields(word) | {"chars": list(map(_fields, chars))} for word, chars in reading.spelled()]
    line = {"id": name, "text": reading.text, "confidence": round(reading.confidence or 0.0, 4), "words": words}
    if nbest:
        line["nbest"] = [
            {"text": other.text, "score": round(other.score, 3)} for other in _alternatives(reading, nbest)
        ]
    return json.dumps(line, ensure_ascii=False)


class LatticeFolder:
    """A file `ID.slf` for each line that has writing. Odd characters of an id are written as in a URL."""

    def __init__(self, folder: Path, ids: Sequence[str], overwrite: bool) -> None:
        self.folder, self.overwrite = folder, overwrite
        folder.mkdir(parents=True, exist_ok=True)
        for name in ids:
            check_output(self._path(name), overwrite)

    def write(self, name: str, reading: Reading) -> None:
        if reading.lattice is not None:
            with text_output(self._path(name), self.overwrite) as file:
                reading.lattice.write_slf(file, name)

    def _path(self, name: str) -> Path:
        safe = _UNSAFE_IN_A_NAME.sub(
            lambda odd: "".join(f"%{byte:02X}" for byte in odd[0].encode(errors="replace")), name
        )
        return self.folder / f"{safe}.slf"


def _alternatives(reading: Reading, count: int) -> list[Alternative]:
    return reading.lattice.nbest(count) if reading.lattice else [Alternative(reading.text, 0.0)]


def _fields(span: Span) -> dict[str, Any]:
    return asdict(span) | {"confidence": round(span.confidence or 0.0, 4)}
