"""Which language model and which tokens a search uses."""

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike
from hmmrec.lexicon.lexicon import RESERVED, SPACE_TOKEN, Entry, entries_of, read_lexicon, unit_of
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.record import Model

_OTHER_GAP_TOKENS = ("<sp>", "<spc>", "<sil>", "<blank>", "{space}", "_", "|", "▁", "␣")


def choose_language(
    model: Model, lm_file: PathLike | None, lexicon_file: PathLike | None
) -> tuple[NgramModel, list[Entry]]:
    """The model's own, unless files replace them. Both files go through the model's normalisation."""
    lm, unit = model.lm, model.lm_unit
    if lm_file is not None:
        lm = read_arpa(lm_file, model.normalisation)
        unit = unit_of(lm.tokens)
        _check_gap_token(lm, lm_file)
    if lexicon_file is None:
        return lm, entries_of(lm.tokens, unit)
    tokens = list(read_lexicon(lexicon_file, model.normalisation))
    if unit == "char" and unit_of(tokens) == "word":
        if lm_file is not None:
            raise HmmrecError(
                f"{lexicon_file} lists words, but {lm_file} is a character model; give a word model or none"
            )
        # The model's character LM cannot score words, so they are all as likely.
        lm, unit = estimate(([token] for token in tokens), 1), "word"
    elif not lm.numbers.keys() & tokens:
        raise HmmrecError(
            f"no token of {lexicon_file} is in the language model; they start with {' '.join(tokens[:3])}"
        )
    return lm, entries_of(tokens, unit)


def _check_gap_token(lm: NgramModel, path: PathLike) -> None:
    """A character model from another toolkit would read lines with no gaps, or with one after every letter."""
    gaps = [token for token in lm.tokens if token.lower() in _OTHER_GAP_TOKENS]
    others = [token for token in lm.tokens if token not in (*RESERVED, *gaps)]
    if gaps and SPACE_TOKEN not in lm.numbers and sum(len(token) == 1 for token in others) > 0.9 * len(others):
        raise HmmrecError(f"{path} seems to be a character model whose gap is {gaps[0]}; rename that to {SPACE_TOKEN}")
