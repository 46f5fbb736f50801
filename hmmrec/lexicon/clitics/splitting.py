"""Cutting a token where an analysis and a scheme say."""

import functools
import re
from itertools import accumulate, pairwise
from typing import NamedTuple

from hmmrec.lexicon.clitics.analyses import Analysis
from hmmrec.lexicon.clitics.grammar import ARTICLE, PATTERNS, PROCLITICS
from hmmrec.lexicon.clitics.letters import LETTERS, MARKS, RUN, bare, is_plain, letter_offsets
from hmmrec.lexicon.joining import marked, written_pieces
from hmmrec.lexicon.lexicon import escape
from hmmrec.lexicon.scheme import Scheme

_BEFORE_FOREIGN = re.compile(rf"[^\w{MARKS}]*([{LETTERS}][{LETTERS}{MARKS}]*)(?=[^\W{LETTERS}{MARKS}_]|[\"'«“‘(\[]+\w)")
_LONE_PROCLITICS = {
    "".join(pattern.written): number
    for number, pattern in enumerate(PATTERNS)
    if pattern.written
    and all(pattern.written)
    and not (pattern.enclitic or {"أ", "س", "لا", "ما"} & set(pattern.written))
}


class Parts(NamedTuple):
    """The word of a token, where it stands, and any proclitics before a number, a Latin word or a quotation."""

    word: str
    span: tuple[int, int]
    lead: tuple[int, tuple[int, int]] | None = None


def parts_of(token: str) -> Parts:
    if is_plain(token):
        return Parts(token, (0, len(token)))
    lead = None
    if (match := _BEFORE_FOREIGN.match(token)) and (pattern := _LONE_PROCLITICS.get(bare(match[1]))):
        lead = pattern, match.span(1)
    run = RUN.search(token, lead[1][1] if lead else 0)
    return Parts(bare(run[0]), run.span(), lead) if run else Parts("", (0, 0), lead)


def written_tokens(token: str, parts: Parts, pattern: int, scheme: Scheme) -> list[str]:
    """Tokens whose spellings add up to the token."""
    starts, ends = _cuts(token, parts, pattern, scheme)
    return marked([escape(piece) for piece in _pieces(token, [*starts, *ends])], len(starts))


def printed(token: str, parts: Parts, analysis: Analysis, scheme: Scheme) -> str:
    """The token split, with fused letters restored wherever `join` takes them away again."""
    starts, ends = _cuts(token, parts, analysis.pattern, scheme)
    if not starts and not ends:
        return escape(token)
    written = [escape(piece) for piece in _pieces(token, [*starts, *ends])]
    stem = len(starts)
    for pieces in (_restored(written, stem, parts.word, analysis, scheme), written):
        if "".join(written_pieces([piece for piece in pieces if piece])) == token:
            return " ".join(marked(pieces, stem))
    return " ".join(marked([written[0], *(piece and f"\\{piece}" for piece in written[1:])], stem))


def _restored(pieces: list[str], stem: int, word: str, analysis: Analysis, scheme: Scheme) -> list[str]:
    proclitics, written, enclitic = PATTERNS[analysis.pattern]
    if proclitics == written and not analysis.listed:
        return pieces
    head, _, tail = analysis.stem.partition(word[len("".join(written)) : len(word) - len(enclitic)])
    restored = list(pieces)
    if stem + 1 < len(pieces):
        restored[stem] += tail
    if "ل" in proclitics and "PART" in scheme.classes:
        after_lam = stem - (ARTICLE in proclitics and "DART" in scheme.classes)
        restored[after_lam] = (head or proclitics[-1].removesuffix(written[-1])) + restored[after_lam]
    return restored


def _cuts(token: str, parts: Parts, pattern: int, scheme: Scheme) -> tuple[list[int], list[int]]:
    """The offsets in the token where a proclitic ends, and where an enclitic starts."""
    starts, from_end = letter_cuts(pattern, scheme)
    ends = [len(parts.word) - from_end] if from_end else []
    if token == parts.word:
        return starts, ends
    lead = _placed(token, parts.lead[1], letter_cuts(parts.lead[0], scheme)[0]) if parts.lead else []
    return lead + _placed(token, parts.span, starts), _placed(token, parts.span, ends)


@functools.cache
def letter_cuts(pattern: int, scheme: Scheme) -> tuple[list[int], int]:
    """How many letters stand before the end of each proclitic that is split off, and how many the enclitic has."""
    proclitics, written, enclitic = PATTERNS[pattern]
    ends = zip(accumulate(map(len, written)), proclitics)
    starts = [end for end, clitic in ends if PROCLITICS[clitic] in scheme.classes]
    return starts, len(enclitic) if "PRON" in scheme.classes else 0


def _placed(token: str, span: tuple[int, int], cuts: list[int]) -> list[int]:
    offsets = letter_offsets(token[span[0] : span[1]]) if cuts else []
    return [span[0] + offset for cut in cuts if (offset := offsets[cut]) is not None]


def _pieces(token: str, cuts: list[int]) -> list[str]:
    return [token[start:end] for start, end in pairwise([0, *cuts, len(token)])]
