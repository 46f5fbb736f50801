"""The language model that training puts in a model."""

import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import tokenise
from hmmrec.lexicon.tokeniser import CHARACTERS, WORDS
from hmmrec.lm.mixing import interpolate
from hmmrec.lm.ngrams import NgramModel
from hmmrec.lm.text import DEFAULT_ORDERS, Text, estimate_from_text
from hmmrec.text.units import Inventory
from hmmrec.training.config import LmOptions

log = logging.getLogger(__name__)
_WEIGHTS = np.linspace(0.05, 0.95, 19)


def _estimate(sentences: Iterable[str], options: LmOptions) -> NgramModel:
    tokeniser = CHARACTERS if options.unit == "char" else WORDS
    return estimate_from_text(Text(sentences), tokeniser, options.order or DEFAULT_ORDERS[options.unit])


def outside_lm(sentences: Iterable[str], options: LmOptions, inventory: Inventory) -> NgramModel:
    """Outside text is cut at words with letters that the model lacks, so that no probability goes to them."""
    letters, words = inventory.letters.keys(), np.zeros(2, int)  # kept, and left out

    def parts() -> Iterator[str]:
        for sentence in sentences:
            marked = [word if letters >= set(word) else "\n" for word in sentence.split()]
            words[:] += len(marked) - marked.count("\n"), marked.count("\n")
            yield from (part.strip() for part in " ".join(marked).split("\n"))
        if words[1] > 9 * words[0]:
            raise HmmrecError(
                f"the model cannot spell {words[1]} of the {words.sum()} words of --text; is it in another script?"
            )

    lm = _estimate(parts(), options)
    if words[1]:
        log.warning(
            "%d of the %d words of --text have letters that the transcripts lack, and are left out",
            words[1],
            words.sum(),
        )
    return lm


def mixed_lm(transcripts: Sequence[str], others: Sequence[NgramModel], options: LmOptions) -> NgramModel:
    """The transcripts' model, interpolated with each other one by the weight that predicts unseen transcripts best."""
    lm = _estimate(transcripts, options)
    for other in others:
        weight = _own_weight(transcripts, other, options)
        lm = interpolate([lm, other], [weight, 1 - weight])
    return lm


def _own_weight(transcripts: Sequence[str], other: NgramModel, options: LmOptions) -> float:
    cut = len(transcripts) * 4 // 5
    if not cut:
        return float(_WEIGHTS[0])
    held = [tokenise(text, options.unit) for text in transcripts[cut:][:2000]]
    own, others = (np.exp(lm.token_scores(held)) for lm in (_estimate(transcripts[:cut], options), other))
    return float(max(_WEIGHTS, key=lambda weight: np.log(weight * own + (1 - weight) * others).sum()))
