"""Lexicon files and word lists: an entry a line, perhaps with a count after a tab."""

from collections.abc import Callable, Iterable

import regex

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.lexicon import SPACE_TOKEN

_COUNT = regex.compile(r"[0-9]{1,15}(\.[0-9]*)?([eE][-+]?[0-9]{1,2})?")
_NUMBER_LAST = regex.compile(r"[^\t]*[^\t0-9][ ,;] *[0-9.]+ *")
_QUOTED = regex.compile(r'"(.+)"')
_AFFIX = regex.compile(r"(\p{Arabic}+|\p{P})\+|\+(\p{Arabic}+|\p{P})")


def read_lexicon(path: PathLike, normalise: Callable[[str], str]) -> dict[str, float]:
    """Each entry, which may have several words, with its count or else 1. Lines that start with `# ` are comments."""
    rows = [(n, line) for n, line in enumerate(read_lines(path), 1) if line.strip() and not line.startswith("# ")]
    _check_columns(path, rows)
    split = ((number, f"{line.strip()}\t".split("\t")) for number, line in rows)
    fields = [(number, parts[0].strip(), parts[1].strip()) for number, parts in split]
    counted = [bool(_COUNT.fullmatch(count)) for _, _, count in fields]
    has_header = len(rows) > 2 and not counted[0] and all(counted[1:])
    weights: dict[str, float] = {}
    for number, written, count in fields[has_header:]:
        if entry := normalise(quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(written)) else written):
            first, *others = entry.split()
            if others[1:] and "".join(others) == first:
                raise HmmrecError(f"{path}:{number}: expected one entry a line; spellings follow from the letters")
            weights[entry] = weights.get(entry, 0) + (float(count) if _COUNT.fullmatch(count) else 1)
    if not weights:
        raise HmmrecError(f"{path}: holds no words")
    return weights


def holds_tokens(entries: Iterable[str]) -> bool:
    """Whether they are pieces of text, as `lexicon build` writes them, and not whole entries such as `C++`."""
    return any(entry == SPACE_TOKEN or ("+" in entry and _AFFIX.fullmatch(entry)) for entry in entries)


def _check_columns(path: PathLike, rows: list[tuple[int, str]]) -> None:
    faults = {
        "the lines end in a number. If it is a count, put a tab before it; if part of the entry, a tab after it": [
            number for number, line in rows if _NUMBER_LAST.fullmatch(line)
        ],
        "the first column holds numbers and the second words; the entries must come first": [
            number for number, line in rows if "\t" in line and regex.match(r" *[0-9]+ *\t.*\p{L}", line)
        ],
    }
    for message, numbers in faults.items():
        if len(numbers) >= max(2, 0.9 * (len(rows) - 1)):
            raise HmmrecError(f"{path}:{numbers[0]}: {message}")
