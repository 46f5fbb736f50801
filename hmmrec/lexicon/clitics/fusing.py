"""How the spelling changes where two pieces of a word meet. A backslash at the start of a piece stops any change."""

import re

from hmmrec.lexicon.clitics.grammar import PRONOUNS
from hmmrec.lexicon.clitics.letters import MARKS, RUN, bare

_CONTRACTED = {
    *((host, word) for host in ("من", "عن") for word in ("ما", "من", "نا", "ني")),
    *((host, "لا") for host in ("أن", "ان", "إن")),
    *((host, "ي") for host in ("في", "على", "إلى", "الى", "لدى")),
}
_TAKES_YEH = re.compile("[وف]?(على|[إا]لى|لدى)")
_PLURAL_VERB = re.compile("(?![وف]?[بكل]?م[حس]ت).{3,}وا")  # not مستوا or محتوا, whose alef stays
# Verbal nouns whose ال is no article, so that ل takes nothing from it.
_OWN_ALEF_LAM = re.compile("الت(زام|حاق|قاط|قاء|هاب|ماس|فاف|فات|باس|صاق|ئام)")
_LAST_LETTER = re.compile(f"([^{MARKS}])([{MARKS}]*)$")


def fuse(pieces: list[str]) -> list[str]:
    """The pieces as a word writes them. One that leaves no letter, as the article may, becomes empty."""
    written = list(pieces)
    for at in range(1, len(pieces)):
        left, right = pieces[at - 1], pieces[at]
        runs, following = RUN.findall(left), RUN.match(right)
        if not (runs and following):
            continue
        host, guest = bare(runs[-1]), bare(following[0])
        if host in ("ل", "ول", "فل") and right.startswith("ال") and not _OWN_ALEF_LAM.match(guest):
            written[at] = right[2:] if "".join(pieces[at:]).startswith("الل") else right[1:]
        elif (host, guest) in _CONTRACTED:
            written[at - 1] = _LAST_LETTER.sub("", left)
        elif guest in PRONOUNS and (letter := _last_letter_before_pronoun(host)) is not None:
            written[at - 1] = _LAST_LETTER.sub(rf"{letter}\2", written[at - 1])
    return written


def _last_letter_before_pronoun(host: str) -> str | None:
    if host.endswith("ة"):
        return "ت"
    if host.endswith("ى"):
        return "ي" if _TAKES_YEH.fullmatch(host) else "ا"
    return "" if _PLURAL_VERB.fullmatch(host) else None
