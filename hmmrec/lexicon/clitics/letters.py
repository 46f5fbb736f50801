"""The Arabic word in a token, without its vowel marks, tatweel and punctuation."""

import functools
import re
import unicodedata

LETTERS = "\u0621-\u063a\u0641-\u064a\u0671-\u06d3\ufb50-\ufbb1\ufe80-\ufefc"
MARKS = "\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u200c\u200d"
RUN = re.compile(f"[{LETTERS}][{LETTERS}{MARKS}]*")
is_plain = re.compile("[\u0621-\u063a\u0641-\u064a]+").fullmatch
_MARK = re.compile(f"[{MARKS}]")


def bare(run: str) -> str:
    """The letters of a run, whatever its Unicode form."""
    return run if is_plain(run) else _MARK.sub("", unicodedata.normalize("NFKC", run)).replace("ٱ", "ا")


def letters_in(token: str) -> str:
    return bare("".join(RUN.findall(token)))


def letter_offsets(run: str) -> list[int | None]:
    """Where each letter of `bare(run)` starts in the run, and then its end. None is inside a ligature."""
    offsets: list[int | None] = []
    for offset, character in enumerate(run):
        if size := _size(character):
            offsets += [offset, *[None] * (size - 1)]
    return [*offsets, len(run)]


@functools.cache
def _size(character: str) -> int:
    return len(bare(character))
