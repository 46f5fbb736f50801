"""Scoring hypotheses against a reference."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from hmmrec.corpus.phoenix import is_stm
from hmmrec.corpus.reading import read_transcripts
from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import HmmrecError
from hmmrec.evaluation import phoenix
from hmmrec.evaluation.error_rates import ErrorRate, error_rate, fewest_edits
from hmmrec.evaluation.folding import folded
from hmmrec.files import PathLike
from hmmrec.text.normalisation import Normalisation

log = logging.getLogger(__name__)
Texts = PathLike | Mapping[str, str]
Rules = Literal["strict", "arabic", "phoenix"]


@dataclass(frozen=True)
class Score:
    words: ErrorRate
    characters: ErrorRate
    lines: int
    missing: list[str]  # reference lines with no hypothesis: counted as deleted
    extra: list[str]  # hypotheses with no reference: not counted

    @property
    def wer(self) -> float:
        return self.words.rate

    @property
    def cer(self) -> float:
        return self.characters.rate


def score(reference: Texts, hypotheses: Texts | None, ignore: str = "", rules: Rules = "strict") -> Score:
    """Compare texts by id, after NFC normalisation and with the characters of `ignore` deleted from both sides.

    Each side is a corpus, a file of `id<TAB>text` rows, or a mapping from id to text. None is standard input.
    The `rules` "arabic" fold letters that are often taken for one. "phoenix" scores as that corpus does.
    """
    if rules not in get_args(Rules):
        raise HmmrecError(f"rules must be one of {', '.join(get_args(Rules))}, not {rules!r}")
    normalise = Normalisation()
    deleted = dict.fromkeys(map(ord, normalise(ignore).replace(" ", "")))

    def cleaned(text: str, final: bool = False) -> str:
        text = normalise(text)
        if rules == "arabic":
            text = folded(text)
        if rules == "phoenix":
            text = (text if final else phoenix.simplified(text)).upper()
        return " ".join(text.translate(deleted).split())

    wanted, found = texts_of(reference), texts_of(hypotheses)
    if not wanted.keys() & found.keys():
        examples = [
            f"{side} start with {next(iter(texts))!r}" if texts else f"{side} are empty"
            for side, texts in (("the references", wanted), ("the hypotheses", found))
        ]
        raise HmmrecError(f"there is no id to compare: {examples[0]}, and {examples[1]}")
    simplified = not isinstance(reference, Mapping) and is_stm(reference)
    references = [cleaned(text, simplified) for text in wanted.values()]
    guesses = [cleaned(found.get(name, "")) for name in wanted]
    edits_of = phoenix.sclite_edits if rules == "phoenix" else fewest_edits
    for name, reference_text, guess in zip(wanted, references, guesses):
        if guess and not reference_text:
            log.warning("the reference of %s is empty, so its hypothesis counts as inserted", name)
    gap = "" if " " in ignore else " "  # an ignored space still separates words
    return Score(
        error_rate([text.split() for text in references], [text.split() for text in guesses], edits_of),
        error_rate([text.replace(" ", gap) for text in references], [text.replace(" ", gap) for text in guesses]),
        len(wanted),
        [name for name in wanted if name not in found],
        [name for name in found if name not in wanted],
    )


def texts_of(source: Texts | None) -> Mapping[str, str]:
    if isinstance(source, Mapping):
        return source
    lines, skipped = read_transcripts(source), Skipped()
    for line in lines:
        if line.fault:
            skipped.add(line, line.fault)
    skipped.summarise(len(lines))
    return {line.id: line.text for line in lines if not line.fault}
