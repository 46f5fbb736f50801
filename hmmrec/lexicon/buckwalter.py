"""Buckwalter's transliteration of Arabic, in which MADA writes by default."""

import re

# The codes, in the order of their letters in Unicode.
_RUNS = {"ء": "'|>&<}AbptvjHxd*rzs$SDTZEg", "ـ": "_fqklmnhwYyFNKaui~o", "ٰ": "`{"}
_LETTERS = {ord(code): ord(first) + place for first, codes in _RUNS.items() for place, code in enumerate(codes)}
_LETTERS |= str.maketrans("OWI", "أؤإ")  # the variant that is safe in XML
_LATIN_TAG = "@@LAT@@"
_BRACKETS = {"-LRB-": "(", "-RRB-": ")"}


def from_buckwalter(line: str) -> str:
    """A word that MADA has tagged as Latin loses the tag and keeps its letters."""
    return re.sub(r"\S+", lambda word: _in_arabic(word[0]), line)


def _in_arabic(word: str) -> str:
    if word.startswith(_LATIN_TAG):
        return word.removeprefix(_LATIN_TAG)
    # An underscore beside a plus is part of a CAMeL Tools marker, and not a tatweel.
    return _BRACKETS.get(word) or re.sub(r"\+_|_\+", "+", word).translate(_LETTERS)
