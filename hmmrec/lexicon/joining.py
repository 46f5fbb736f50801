"""From text whose clitics are split off, by hmmrec, MADA, MADAMIRA, Farasa or CAMeL Tools, back to words."""

import functools
import re
from collections.abc import Sequence

from hmmrec.lexicon.clitics.fusing import fuse
from hmmrec.lexicon.clitics.grammar import PROCLITICS, PRONOUNS
from hmmrec.lexicon.clitics.letters import LETTERS, MARKS, RUN, letters_in
from hmmrec.lexicon.lexicon import escape

# A plus is a marker only beside an Arabic letter, so "C++" and "5 + 3" need no escape to stay as they are.
_AFTER_LETTER = f"(?<=[{LETTERS}{MARKS}])"
_LINK = re.compile(rf"({_AFTER_LETTER}(?:\+(?: +|_)\+|\+(?: +|_)?|_\+)(?=\S)|(?<=\S) +\+(?=\\?[{LETTERS}]))")
_LINKED_WORD = re.compile(rf"\S+(?:(?:(?<=[{LETTERS}{MARKS}]\+) +| +(?=\+\\?[{LETTERS}]))\S+)*")
_ESCAPED = re.compile(r"\\(.)")
_TOKENISED_SHARE = 0.05  # even D1 splits about twice as many words; raw text has a plus in one of thousands


def join(line: str) -> str:
    """The text that was segmented. White space other than the gaps beside markers stays as it is."""
    return _LINKED_WORD.sub(lambda word: _joined(word[0]), line) if "+" in line or "\\" in line else line


def respell(line: str) -> str:
    """The decoder's tokens for a tokenised line: written spelling, with hmmrec's markers and escapes."""
    return " ".join(map(_respelled, _LINKED_WORD.findall(line)))


def seems_tokenised(lines: Sequence[str]) -> bool:
    words = [word for line in lines for word in _LINKED_WORD.findall(line) if RUN.search(word)]
    return sum(map(_has_clitic, words)) > _TOKENISED_SHARE * len(words)


def words_in_pieces(line: str) -> list[list[str]]:
    """Each word's pieces, as the line spells them."""
    return [_LINK.split(word)[::2] for word in _LINKED_WORD.findall(line)]


def written_pieces(pieces: list[str]) -> list[str]:
    return [_ESCAPED.sub(r"\1", piece) if "\\" in piece else piece for piece in fuse(pieces)]


def marked(pieces: Sequence[str], stem: int) -> list[str]:
    """Escaped pieces as tokens, given the place of the stem."""
    return [
        f"{piece}+" if at < stem else f"+{piece}" if at > stem else piece for at, piece in enumerate(pieces) if piece
    ]


@functools.lru_cache(1 << 17)
def _joined(word: str) -> str:
    return "".join(written_pieces(_LINK.split(word)[::2]))


@functools.lru_cache(1 << 17)
def _respelled(word: str) -> str:
    parts = _LINK.split(word)
    pieces, links = parts[::2], parts[1::2]
    stem = next((at for at, link in enumerate(links) if not _is_prefix(pieces[at], link, pieces[at + 1])), len(links))
    return " ".join(marked([escape(piece) for piece in written_pieces(pieces)], stem))


def _is_prefix(piece: str, link: str, following: str) -> bool:
    if link.startswith("+") != link.endswith("+"):
        return link.startswith("+")
    # The link does not say which side it belongs to. In ل+ه the preposition is the stem.
    return letters_in(piece) in PROCLITICS and not (letters_in(piece) in "بل" and letters_in(following) in PRONOUNS)


def _has_clitic(word: str) -> bool:
    pieces = _LINK.split(word)[::2]
    return len(pieces) > 1 and (letters_in(pieces[0]) in PROCLITICS or letters_in(pieces[-1]) in (*PRONOUNS, "ة", "ات"))
