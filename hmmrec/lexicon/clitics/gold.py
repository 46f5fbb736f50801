"""Gold segmentations: rows of `word<TAB>seg+ments`, or tokenised running text."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.clitics.analyses import analyses
from hmmrec.lexicon.clitics.fusing import fuse
from hmmrec.lexicon.clitics.grammar import PROCLITICS, PRONOUNS
from hmmrec.lexicon.clitics.letters import RUN, letters_in
from hmmrec.lexicon.clitics.splitting import letter_cuts, parts_of
from hmmrec.lexicon.joining import words_in_pieces, written_pieces
from hmmrec.lexicon.scheme import Scheme

log = logging.getLogger(__name__)
_SEPARATOR = re.compile(r'[\t;,"]')
_TITLE_ROWS = 10


class Example(NamedTuple):
    """In bare letters."""

    word: str
    pieces: tuple[str, ...]
    cuts: tuple[int, ...]


GAP = Example("", (), ())  # a sentence's end, or anything that is not Arabic


def seems_table(lines: Sequence[str]) -> bool:
    """Whether most rows have a word twice, the second time in pieces."""
    rows = [row for row in map(_arabic_fields, lines) if row]
    return 2 * sum(len(row) > 1 and _same_word(row[0], row[1]) for row in rows) > len(rows)


def table_examples(lines: Iterable[str], name: str) -> Iterator[Example]:
    started, split, misspelt = False, False, []
    for number, row in enumerate(map(_arabic_fields, lines), 1):
        well_formed = len(row) > 1 and len(row[0]) == 1
        example = _example(row[0], row[1]) if well_formed else None
        if row and (started or number > _TITLE_ROWS):
            if not well_formed:
                raise HmmrecError(f"{name}:{number}: expected a word, a tab, and then its seg+ments")
            if not example:
                misspelt.append(number)
        started = started or bool(example)
        split = split or bool(example and example.cuts)
        yield example or GAP
    if not split:
        raise HmmrecError(f"{name}: no row is split; expected a word, a tab, and then its seg+ments, with pluses")
    if misspelt:
        log.warning("%s:%d: the segments do not spell the word; skipped %d such rows", name, misspelt[0], len(misspelt))


def text_examples(lines: Iterable[str]) -> Iterator[Example]:
    for line in lines:
        yield from (_example(written_pieces(pieces), pieces) or GAP for pieces in words_in_pieces(line))
        yield GAP


def scheme_of(examples: Iterable[Example]) -> Scheme:
    """The classes that this gold splits off anywhere."""
    classes = set()
    for example in examples:
        classes |= {PROCLITICS[piece] for piece in example.pieces[:-1] if piece in PROCLITICS}
        if example.cuts and example.pieces[-1] in PRONOUNS:
            classes.add("PRON")
    # The rare classes may be absent by chance.
    return Scheme(frozenset(classes | {"QUES", "NART"}))


def right_analyses(example: Example, scheme: Scheme) -> list[bool]:
    """Which analyses come closest. So cuts that are none of ours, such as Farasa's +ات, do no harm."""
    distances = []
    for analysis in analyses(example.word):
        starts, from_end = letter_cuts(analysis.pattern, scheme)
        surplus = Counter([*starts, len(example.word) - from_end] if from_end else starts)
        surplus.subtract(example.cuts)
        distances.append(sum(map(abs, surplus.values())))
    return [distance == min(distances) for distance in distances]


def _same_word(one: list[str], other: list[str]) -> bool:
    return letters_in("".join(written_pieces(one))) == letters_in("".join(written_pieces(other)))


def _arabic_fields(line: str) -> list[list[str]]:
    words = (pieces for field in _SEPARATOR.split(line) for pieces in words_in_pieces(field))
    return [pieces for pieces in words if any(map(RUN.search, pieces))]


def _example(word: list[str], segments: list[str]) -> Example | None:
    """None if the segments do not spell the word, give or take a normalised letter or two."""
    token, pieces = "".join(word), [letters for piece in segments if (letters := letters_in(piece))]
    letters = letters_in(token)
    for spelling in (fuse(pieces), pieces):
        spelt = "".join(spelling)
        if len(spelt) == len(letters) and sum(map(str.__ne__, spelt, letters, strict=False)) <= len(letters) // 3 + 1:
            cuts = tuple(accumulate(map(len, spelling[:-1])))
            return Example(letters, tuple(pieces), cuts) if letters == parts_of(token).word != "" else GAP
    return None
