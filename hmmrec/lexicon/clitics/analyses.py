"""Every legal analysis of a word."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from hmmrec.files import read_lines
from hmmrec.lexicon.clitics.fusing import fuse
from hmmrec.lexicon.clitics.grammar import PATTERNS, PRONOUNS, WHOLE

_SHORTEST_STEM = 2
_LONGEST_PROCLITICS = max(len("".join(pattern.written)) for pattern in PATTERNS)
_NO_STEM_STARTS = "ةىءؤئ"
_IMPERFECT = re.compile("[يتنأاآ].+[^ة]$")
_LAM = re.compile("ل")


class Analysis(NamedTuple):
    pattern: int
    stem: str  # as written, except that a function word has its dropped letters back
    listed: bool = False  # the list of function words gives this reading


def analyses(word: str) -> list[Analysis]:
    """For a word of bare letters. The first analysis leaves it whole."""
    found = []
    endings = [""] + [word[-size:] for size in (1, 2, 3) if word[-size:] in PRONOUNS and _takes_pronoun(word[:-size])]
    beginnings = _patterns_by_spelling()
    for start in range(min(_LONGEST_PROCLITICS, len(word) - _SHORTEST_STEM) + 1):
        if (by_ending := beginnings.get(word[:start])) and not (start and word[start] in _NO_STEM_STARTS):
            for ending in endings:
                if len(stem := word[start : len(word) - len(ending)]) >= _SHORTEST_STEM:
                    for number, shape in by_ending.get(ending, ()):
                        if not shape or shape.match(stem):
                            found.append(Analysis(number, stem))
    readings = _function_words().get(word)
    found = found or [Analysis(WHOLE, word)]
    return sorted({analysis.pattern: analysis for analysis in found + readings}.values()) if readings else found


def _takes_pronoun(stem: str) -> bool:
    return not stem.endswith(("ة", "ى"))


@functools.cache
def _patterns_by_spelling() -> dict[str, dict[str, list[tuple[int, re.Pattern[str] | None]]]]:
    """By their written proclitics and their enclitic; each with the shape that its stem must have, if any."""
    index: dict[str, dict[str, list[tuple[int, re.Pattern[str] | None]]]] = {}
    for number, (proclitics, written, enclitic) in enumerate(PATTERNS):
        shape = _IMPERFECT if "س" in proclitics else _LAM if "" in written else None
        index.setdefault("".join(written), {}).setdefault(enclitic, []).append((number, shape))
    return index


@functools.cache
def _function_words() -> dict[str, list[Analysis]]:
    """Every written form of the listed words, with its readings."""
    forms: dict[str, list[Analysis]] = {}
    for line in read_lines(Path(__file__).with_name("function_words.txt")):
        takes, _, stems = (part.split() for part in line.partition("#")[0].partition("="))
        spellings = {spelling for stem in stems for spelling in _spellings(stem)}
        for number in _patterns_with(takes) if stems else ():
            proclitics, _, enclitic = PATTERNS[number]
            for stem in sorted(spellings):
                if enclitic or len(stem) > 1:
                    written = fuse([*proclitics, stem, enclitic])
                    host = stem if stem.startswith(written[-2]) or stem.endswith(written[-2]) else written[-2]
                    forms.setdefault("".join(written), []).append(Analysis(number, host, listed=True))
    return forms


def _patterns_with(takes: list[str]) -> list[int]:
    before = {"و", "ف", *takes}
    after = {"", *(PRONOUNS if "PRON" in takes else ()), *(word[1:] for word in takes if word.startswith("+"))}
    return [
        n for n, pattern in enumerate(PATTERNS) if before.issuperset(pattern.proclitics) and pattern.enclitic in after
    ]


def _spellings(word: str) -> set[str]:
    """Writers leave the hamza off an alef, and the dots off a final yeh."""
    plain = word.replace("أ", "ا").replace("إ", "ا")
    return {word, plain, plain[:-1] + "ى" if plain.endswith("ي") else plain}
