"""The one spelling that all text is brought to before it meets a model."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex

from hmmrec.options import Options

# Direction controls, the byte order mark, soft hyphens and control codes leave no ink.
_INVISIBLE = regex.compile(r"[\p{Bidi_Control}\ufeff\u00ad\u200b\u2060\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")
_PRESENTATION_FORMS = regex.compile(r"[\ufb50-\ufdef\ufe70-\ufefc]+")
_VOWEL_MARKS = regex.compile(r"[\u064b-\u0652\u0656-\u065e\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]")


@dataclass(frozen=True)
class Normalisation(Options):
    """Called on a text, returns it in the Unicode `form`, with single spaces and nothing invisible."""

    form: Literal["NFC", "NFD", "NFKC", "NFKD"] = "NFC"
    vowel_marks: bool = True

    def __call__(self, text: str) -> str:
        if not text.isascii() or not text.isprintable():
            text = text if text.isprintable() else _INVISIBLE.sub("", text)
            text = _PRESENTATION_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
            text = unicodedata.normalize(self.form, text)
            if not self.vowel_marks:
                text = _VOWEL_MARKS.sub("", text)
        return " ".join(text.split())
