"""Reading ARPA: the header, the sections and their tokens."""

import re
from collections.abc import Callable

import numpy as np

from hmmrec.compiled.table import Table, new_table
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, is_text
from hmmrec.lexicon.lexicon import RESERVED, SPACE_TOKEN
from hmmrec.lm.arpa.assembly import Section, assemble
from hmmrec.lm.arpa.cursor import Cursor
from hmmrec.lm.arpa.lines import look_up
from hmmrec.lm.ngrams import NgramModel

KENLM_MAGIC = b"mmap lm http://kheafield.com/code"
_IRSTLM_FORM = re.compile(rb"\s*([iq]ARPA|Q?blmt)", re.IGNORECASE)
_COUNT = re.compile(r"ngram\s+([0-9]{1,9})\s*=\s*([0-9]{1,18})", re.IGNORECASE)
_HEADING = re.compile(r"\\([0-9]{1,9})-grams:", re.IGNORECASE)
_SPECIAL = frozenset((*RESERVED, SPACE_TOKEN))


def read_arpa(path: PathLike, normalise: Callable[[str], str] = str) -> NgramModel:
    """Tokens are normalised; of n-grams that become the same, the likeliest is kept."""
    cursor = Cursor(path)
    _skip_preamble(cursor)
    declared = {}
    while (line := cursor.line()) and (count := _COUNT.fullmatch(line)):
        declared[int(count[1])] = int(count[2])
    sections: list[Section] = []
    tokens: tuple[str, ...] = ()
    while line is not None:
        order = len(sections) + 1
        if line.lower() == "\\end\\" and sections and not any(declared[n] for n in declared if n >= order):
            cursor.finish()
            return assemble(tokens, sections)
        if not (heading := _HEADING.fullmatch(line)) or int(heading[1]) != order:
            raise cursor.error(f"expected \\{order}-grams:, not {line[:40]!r}")
        if order == 1:
            tokens, table, section = _read_unigrams(cursor, normalise)
        else:
            section = _read_longer(cursor, order, table)
        sections.append(section)
        found = len(section.tokens)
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


def _read_unigrams(cursor: Cursor, normalise: Callable[[str], str]) -> tuple[tuple[str, ...], Table, Section]:
    numbers: dict[str, int] = {}
    tokens, hashes, logarithms = [], bytearray(), bytearray()
    for rows in cursor.ngrams(1):
        for start, end in rows.spans.tolist():
            written = cursor.block[start:end].decode(errors="surrogateescape")
            if not is_text(written):
                cursor.fields_at(start)  # fails, and names the line
            tokens.append(numbers.setdefault(token_name(written, normalise), len(numbers)))
        hashes += rows.hashes.ravel().data
        logarithms += rows.logarithms.ravel().data
    section, table = _section(np.array(tokens, np.int32).data, logarithms, 1), new_table(max(len(tokens), 1))
    look_up(table, np.frombuffer(hashes, np.int64), section.tokens[:, 0].copy(), True)
    return (*numbers, *(token for token in RESERVED if token not in numbers)), table, section


def _read_longer(cursor: Cursor, order: int, table: Table) -> Section:
    tokens, logarithms = bytearray(), bytearray()
    for rows in cursor.ngrams(order):
        numbers = np.empty(rows.hashes.size, np.int32)
        if (unknown := look_up(table, rows.hashes.ravel(), numbers, False)) >= 0:
            token = cursor.fields_at(rows.spans[unknown // order, 0])[1 + unknown % order]
            raise cursor.error(f"the token {token[:40]!r} is not among the 1-grams")
        tokens += numbers.data
        logarithms += rows.logarithms.ravel().data
    return _section(memoryview(tokens), logarithms, order)


def _section(tokens: memoryview, logarithms: bytearray, order: int) -> Section:
    return Section(
        np.frombuffer(tokens, np.int32).reshape(-1, order), np.frombuffer(logarithms, np.float32).reshape(-1, 2)
    )
