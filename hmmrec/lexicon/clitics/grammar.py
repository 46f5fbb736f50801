"""The clitics, and the rows of them that may stand around a stem: QUES CONJ (PART DART | FUT | NART) REST PRON."""

from itertools import product
from typing import NamedTuple

PROCLITICS = {
    "أ": "QUES",
    "و": "CONJ",
    "ف": "CONJ",
    "ب": "PART",
    "ك": "PART",
    "ل": "PART",
    "س": "FUT",
    "لا": "NART",
    "ما": "NART",
    "ال": "DART",
}
ARTICLE = "ال"
PRONOUNS = ("ه", "ها", "هم", "هما", "هن", "ك", "كم", "كما", "كن", "نا", "ني", "ي")
BOUND_WORDS = ("ما", "من", "لا")  # these follow a few function words only, and count as PRON


class Pattern(NamedTuple):
    """The clitics of one analysis. `written` differs from `proclitics` where the article loses letters after ل."""

    proclitics: tuple[str, ...]
    written: tuple[str, ...]
    enclitic: str


def _patterns() -> list[Pattern]:
    patterns = []
    middles = [(), *((clitic,) for clitic in PROCLITICS if PROCLITICS[clitic] in ("PART", "FUT", "NART"))]
    for question, conjunction, middle in product([(), ("أ",)], [(), ("و",), ("ف",)], middles):
        row = (*question, *conjunction, *middle)
        patterns += [Pattern(row, row, enclitic) for enclitic in ("", *PRONOUNS, *BOUND_WORDS)]
        if not middle or PROCLITICS[middle[0]] == "PART":
            # للمرة has lost the article's alef, and للغة the whole article.
            spellings = ("ل", "") if middle == ("ل",) else (ARTICLE,)
            patterns += [Pattern((*row, ARTICLE), (*row, article), "") for article in spellings]
    return patterns


# Segmenter files hold numbers of patterns, so a change to this list is a change of their format.
PATTERNS = _patterns()
WHOLE = 0
