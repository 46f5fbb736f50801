"""Reading ARPA: the header, the sections and their tokens."""

import re
from array import array
from collections.abc import Callable

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, is_text
from hmmrec.lexicon.lexicon import RESERVED, SPACE_TOKEN
from hmmrec.lm.arpa.assembly import Section, assemble
from hmmrec.lm.arpa.cursor import Cursor
from hmmrec.lm.arpa.lines import Rows
from hmmrec.lm.ngrams import NgramModel
from hmmrec.lm.word_hashes import WordNumbers

KENLM_MAGIC = b"mmap lm http://kheafield.com/code"
_IRSTLM_FORM = re.compile(rb"\s*([iq]ARPA|Q?blmt)", re.IGNORECASE)
_COUNT = re.compile(r"ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})", re.IGNORECASE)
_HEADING = re.compile(r"\\([0-9]{1,9})-grams:", re.IGNORECASE)
_SPECIAL = frozenset((*RESERVED, SPACE_TOKEN))


def read_arpa(path: PathLike, normalise: Callable[[str], str] = str) -> NgramModel:
    """Tokens are normalised; of n-grams that become the same, the likeliest is kept."""
    cursor = Cursor(path)
    _skip_preamble(cursor)
    return assemble(*_read_sections(cursor, normalise))


def _read_sections(cursor: Cursor, normalise: Callable[[str], str]) -> tuple[tuple[str, ...], list[Section]]:
    declared = {}
    while (line := cursor.line()) and (count := _COUNT.fullmatch(line)):
        declared[int(count[1])] = int(count[2])
    sections: list[Section] = []
    reader = _SectionReader(cursor, normalise)
    while line is not None:
        order = len(sections) + 1
        if line.lower() == "\\end\\" and sections and not any(declared[n] for n in declared if n >= order):
            cursor.finish()
            return tuple(dict.fromkeys([*reader.numbers, *RESERVED])), sections
        if not (heading := _HEADING.fullmatch(line)) or int(heading[1]) != order:
            raise cursor.error(f"expected \\{order}-grams:, not {line[:40]!r}")
        sections.append(reader.section(order))
        found = len(sections[-1].tokens)
        if (line := cursor.line()) and found != declared.get(order):
            raise cursor.error(f"there are {found} {order}-grams, but the header says {declared.get(order, 'nothing')}")
        if line and order == 1 and not found:
            raise cursor.error("there are no 1-grams")
    raise cursor.error("the file stops before \\end\\; is it cut short?")


def token_name(written: str, normalise: Callable[[str], str]) -> str:
    return written.lower() if written.lower() in _SPECIAL else normalise(written) or written


def _skip_preamble(cursor: Cursor) -> None:
    start = cursor.peek()
    if start.startswith(KENLM_MAGIC):
        raise HmmrecError(f"{cursor.path}: a binary KenLM model, which only `lm score` takes; give its ARPA file")
    if form := _IRSTLM_FORM.match(start):
        raise HmmrecError(
            f"{cursor.path}: IRSTLM's own {form[1].decode()} format; make plain ARPA with `compile-lm --text=yes`, "
            "from a model that is not quantised"
        )
    if not any(line.lower() == "\\data\\" for line in iter(cursor.line, None)):
        raise HmmrecError(f"{cursor.path}: not an ARPA language model: it has no \\data\\ line")


class _SectionReader:
    def __init__(self, cursor: Cursor, normalise: Callable[[str], str]) -> None:
        self.cursor, self.normalise = cursor, normalise
        self.written = WordNumbers()
        self.numbers: dict[str, int] = {}  # of the normalised tokens
        self.renumbered = array("i")  # from the first kind of number to the second

    def section(self, order: int) -> Section:
        tokens, logarithms = bytearray(), bytearray()  # these grow in place
        for rows in self.cursor.ngrams(order):
            written = self._add_tokens(rows) if order == 1 else self._find_tokens(rows, order)
            tokens += np.frombuffer(self.renumbered, np.int32).take(written).data
            logarithms += rows.logarithms.ravel().data
        return Section(
            np.frombuffer(tokens, np.int32).reshape(-1, order), np.frombuffer(logarithms, np.float32).reshape(-1, 2)
        )

    def _add_tokens(self, rows: Rows) -> np.ndarray:
        written, fresh = self.written.add(rows.hashes.ravel())
        spans, block, numbers = rows.spans[fresh].tolist(), self.cursor.block, self.numbers
        tokens = [block[start:end].decode(errors="surrogateescape") for start, end in spans]
        joined = " ".join(tokens)  # most need no change, which is much quicker to see of many at once
        if not is_text(joined):  # reading that line again fails, and names it
            self.cursor.fields_at(next(start for token, (start, _) in zip(tokens, spans) if not is_text(token)))
        if "<" in joined or self.normalise(joined) != joined:
            tokens = [token_name(token, self.normalise) for token in tokens]
        self.renumbered.extend([numbers.setdefault(token, len(numbers)) for token in tokens])
        return written

    def _find_tokens(self, rows: Rows, order: int) -> np.ndarray:
        written = self.written.find(rows.hashes.ravel())
        if written.min(initial=0) < 0:
            row, column = divmod(int(written.argmin()), order)
            token = self.cursor.fields_at(rows.spans[row, 0])[1 + column]
            raise self.cursor.error(f"the token {token[:40]!r} is not among the 1-grams")
        return written
