"""Whether a transcript can be used."""

from hmmrec.corpus.utterance import MAX_LETTERS, Utterance
from hmmrec.text.glosses import RESERVED_GLOSSES, Glosses


def transcript_fault(line: Utterance, text: str, signs: bool) -> str:
    """Why the normalised `text` cannot be learned from, if so."""
    letters = Glosses().letters_of(text) if signs else text
    if line.fault or not text:
        return line.fault or "the transcript is empty"
    if len(letters) > MAX_LETTERS:
        return f"the transcript has {len(letters)} letters; the limit is {MAX_LETTERS}"
    reserved = RESERVED_GLOSSES.intersection(letters)
    return f"{min(reserved)} cannot be a gloss" if reserved else ""
