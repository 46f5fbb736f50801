"""Readings as rows of text: TSV, CSV, JSON, and Kaldi's `text` and CTM."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from hmmrec.recognizer.line_lattice import Alternative
from hmmrec.recognizer.reading import Reading, Span

_FORMULA = re.compile(r"^(?='*[=+@-])")
_PIXELS_A_SECOND = 100


@dataclass(frozen=True)
class Rows:
    """A row stands for a line or each of its `nbest` texts, or else for a word or a character."""

    form: str
    level: Literal["line", "word", "char"] = "line"
    nbest: int | None = None

    @property
    def header(self) -> str:
        if self.form != "csv":
            return ""
        by_line = ["text", "rank", "score"] if self.nbest else ["text", "confidence"]
        return csv_row(["id", *(by_line if self.level == "line" else ["token", "left", "right", "top", "bottom"])])

    def __call__(self, name: str, reading: Reading) -> str:
        spans = reading.chars if self.level == "char" else reading.words
        if self.form == "json":
            return self._as_json(name, reading) + "\n"
        if self.form == "kaldi":
            return f"{kaldi_id(name)} {reading.text}".rstrip() + "\n"
        if self.form == "ctm":
            return ctm_rows(name, spans)
        rows: list[tuple[Any, ...]]
        if self.level != "line":
            rows = [(span.text, span.left, span.right, span.top, span.bottom) for span in spans]
        elif self.nbest:
            rows = [(own.text, rank, _Number(f"{own.score:.3f}")) for rank, own in enumerate(self._best(reading), 1)]
        else:
            rows = [(reading.text, round(reading.confidence or 0, 4))[: 1 + (self.form == "csv")]]
        return "".join(csv_row((name, *row)) if self.form == "csv" else tsv_row((name, *row)) for row in rows)

    def _as_json(self, name: str, reading: Reading) -> str:
        words = [_fields(word) | {"chars": list(map(_fields, chars))} for word, chars in reading.spelled()]
        line = {"id": name, "text": reading.text, "confidence": _rounded(reading.confidence), "words": words}
        if self.nbest:
            line["nbest"] = [{"text": own.text, "score": round(own.score, 3)} for own in self._best(reading)]
        return json.dumps(line, ensure_ascii=False)

    def _best(self, reading: Reading) -> list[Alternative]:
        return reading.lattice.nbest(self.nbest or 1) if reading.lattice else [Alternative(reading.text, 0.0)]


class _Number(str):
    """A minus in front of one makes no formula."""


def tsv_row(fields: Iterable[Any]) -> str:
    return "\t".join(map(str, fields)) + "\n"


def csv_row(fields: Iterable[Any]) -> str:
    """An apostrophe keeps a spreadsheet from running a text as a formula. hmmrec's reader takes it off again."""
    row = io.StringIO()
    csv.writer(row, lineterminator="\n").writerow(_FORMULA.sub("'", own) if type(own) is str else own for own in fields)
    return row.getvalue()


def kaldi_id(name: str) -> str:
    return re.sub(r"\s", lambda gap: "".join(f"%{byte:02X}" for byte in gap[0].encode()), name)


def ctm_rows(name: str, spans: Sequence[Span]) -> str:
    """Time must run in reading order, so right-to-left writing is measured from its right end."""
    backward, end = bool(spans) and spans[0].left > spans[-1].left, max((span.right for span in spans), default=0)
    rows, start = [], 0
    for span in spans:
        start = max(start, end - span.right if backward else span.left)
        times = f"{start / _PIXELS_A_SECOND:.2f} {(span.right - span.left) / _PIXELS_A_SECOND:.2f}"
        sure = "" if span.confidence is None else f" {span.confidence:.3f}"
        rows.append(f"{kaldi_id(name)} 1 {times} {span.text}{sure}\n")
    return "".join(rows)


def _fields(span: Span) -> dict[str, Any]:
    fields = asdict(span) | {"confidence": _rounded(span.confidence)}
    return {name: value for name, value in fields.items() if value != ()}


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(confidence, 4)
