"""Tokens, as language models and lexicon files write them, and what each spells.

In a character lexicon a token is one letter, and the gap is the token `<space>`. Otherwise a gap stands between two
tokens, unless the first ends with `+` (a prefix) or the second starts with one (a suffix). `\\+` is a plain plus.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import regex

TokenUnit = Literal["char", "word"]
SPACE_TOKEN = "<space>"
START, END, UNKNOWN = "<s>", "</s>", "<unk>"
RESERVED = (START, END, UNKNOWN)
_NEEDS_ESCAPE = regex.compile(r"[+\\]|^(?=<(?:/?s|space)>$)", regex.IGNORECASE)
_WRITTEN = regex.compile(r"(\+)?((?:\\.|.)+?)(\+)?", regex.DOTALL)


@dataclass(frozen=True, slots=True)
class Entry:
    token: str
    spelling: str
    joins_before: bool = False
    joins_after: bool = False


def escape(spelling: str) -> str:
    """The token that spells this, and joins nothing."""
    return (
        _NEEDS_ESCAPE.sub(r"\\\g<0>", spelling) if "+" in spelling or "\\" in spelling or "<" in spelling else spelling
    )


def unit_of(tokens: Sequence[str]) -> TokenUnit:
    return "char" if SPACE_TOKEN in tokens or all(len(token) == 1 or token in RESERVED for token in tokens) else "word"


def entries_of(tokens: Iterable[str], unit: TokenUnit) -> list[Entry]:
    spelled = (token for token in tokens if token not in RESERVED)
    if unit == "char":
        return [Entry(token, " " if token == SPACE_TOKEN else token, joins_after=True) for token in spelled]
    return [_word_entry(token) for token in spelled]


def _word_entry(token: str) -> Entry:
    if "+" not in token and "\\" not in token:
        return Entry(token, token)
    before, body, after = _WRITTEN.fullmatch(token).groups()
    return Entry(token, regex.sub(r"\\(.)", r"\1", body), bool(before), bool(after))
