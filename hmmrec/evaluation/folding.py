"""The customary folding of Arabic, which forgives what writers and transcribers treat as one."""

import regex

_UNWRITTEN = regex.compile(r"[\u064b-\u065f\u0670\u0640]")  # vowel marks and tatweel
_ALIKE = str.maketrans("أإآٱىیةک" + "٠١٢٣٤٥٦٧٨٩" + "۰۱۲۳۴۵۶۷۸۹", "ااااييهك" + "0123456789" * 2)


def folded(text: str) -> str:
    return _UNWRITTEN.sub("", text).translate(_ALIKE)
