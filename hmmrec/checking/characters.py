"""Characters that are too rare to learn, and those that look like commoner ones."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from hmmrec.corpus.utterance import Utterance

_RARE = 3
# Latin, Cyrillic and Greek twins; Arabic and Persian letters; two sets of digits; punctuation.
_ALIKE = (
    "aа cс eе iі jј oоο pрρ sѕ xх yу AАΑ BВΒ CС EЕΕ HНΗ IІΙ KКΚ MМΜ NΝ OОΟ PРΡ TТΤ XХΧ YΥ ZΖ µμ "
    "يی ىی كک هہە ةۃ ٠۰ ١۱ ٢۲ ٣۳ ٧۷ ٨۸ ٩۹ '’ʼ′´ -‐‑–− .۔"
)


def character_notes(lines: Sequence[tuple[Utterance, str]]) -> Iterator[str]:
    """Each with the first line that has the character."""
    counts, first = Counter[str](), dict[str, str]()
    for line, text in lines:
        first |= dict.fromkeys(set(text) - first.keys(), line.origin)
        counts.update(text)
    twins = dict[str, str]()
    for group in _ALIKE.split():
        commonest, *others = sorted(group, key=lambda letter: -counts[letter])
        twins |= {other: commonest for other in others if counts[other]}
    for letter in sorted(counts):
        times = (
            f"{first[letter]}: {_named(letter)} occurs {'once' if counts[letter] == 1 else f'{counts[letter]} times'}"
        )
        if twin := twins.get(letter):
            yield f"{times}, and looks like {_named(twin)}, which occurs {counts[twin]} times"
        elif counts[letter] <= _RARE:
            yield f"{times}, which is too rare to learn"


def _named(letter: str) -> str:
    return f"{letter} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed')})"
