"""The language that training puts in a model: from the transcripts, outside text and a starting model's own."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex

from hmmrec.errors import HmmrecError
from hmmrec.lexicon.lexicon import SPACE_TOKEN, escape
from hmmrec.lexicon.tokeniser import CHARACTERS, Tokeniser, covering
from hmmrec.lexicon.vocabulary import build_vocabulary
from hmmrec.lm.kneser_ney import estimate
from hmmrec.lm.language import Language, LanguageUnit
from hmmrec.lm.mixing import fit_weights, interpolate
from hmmrec.lm.ngrams import NgramModel
from hmmrec.lm.pruning import prune
from hmmrec.lm.text import DEFAULT_ORDERS, Text, estimate_from_text
from hmmrec.lm.workshop import Workshop
from hmmrec.text.units import Inventory
from hmmrec.training.config import LmOptions

log = logging.getLogger(__name__)
_SPELLING_ORDER, _SPELLING_NGRAMS = 6, 500_000
_MOST_TO_PRUNE = 30_000_000  # n-grams; pruning holds them all in memory
_TRANSCRIPT_WORTH = 5  # in choosing the vocabulary, against a word of outside text
_LEAST_WEIGHT, _MOST_HELD_OUT = 0.05, 2000
_GLOSSES = Tokeniser(lambda gloss: [escape(gloss)])


@dataclass(frozen=True)
class Outside:
    """Outside text, and the counts of those of its words that the model can spell."""

    text: Text
    words: Mapping[str, int]


def read_outside(sentences: Iterable[str], inventory: Inventory) -> Outside:
    """Punctuation and marks that the transcripts lack are dropped, and so are words with other such letters."""
    letters = frozenset(inventory.letters)
    unwritten = regex.compile(
        rf"[[\p{{P}}\p{{M}}\u0640]--[{''.join(regex.escape(c) for c in letters if len(c) == 1)}]]", regex.V1
    )
    text = Text(sentences if inventory.signs else (unwritten.sub("", sentence) for sentence in sentences))
    counts = text.counts
    words = {word: count for word, count in counts.items() if letters.issuperset(inventory.letters_of(word))}
    total, lost = sum(counts.values()), sum(counts.values()) - sum(words.values())
    if not total:
        raise HmmrecError("--text holds no words")
    if lost > 0.9 * total:
        raise HmmrecError(f"the model cannot spell {lost} of the {total} words of --text; is it in another script?")
    if lost:
        left_out = Counter({word: count for word, count in counts.items() if word not in words})
        log.warning(
            "%d of the %d words of --text are left out, such as %s: the transcripts lack %s",
            lost,
            total,
            " ".join(word for word, _ in left_out.most_common(10)),
            inventory.lacking(left_out),
        )
    return Outside(text, words)


def build_language(
    unit: LanguageUnit,
    transcripts: Sequence[str],
    options: LmOptions,
    outside: Outside | None,
    inherited: Language | None,
    shop: Workshop | None = None,
) -> Language:
    own, order = Text(transcripts), options.order or DEFAULT_ORDERS[unit]
    tokeniser = _GLOSSES if unit == "gloss" else CHARACTERS
    if unit not in ("char", "gloss"):
        words = Counter(outside.words if outside else {})
        words.update({word: count * (_TRANSCRIPT_WORTH if outside else 1) for word, count in own.counts.items()})
        tokeniser = covering(build_vocabulary(words, unit, options.vocabulary))
    ngrams = estimate_from_text(own, tokeniser, order, shop)
    others = [inherited.ngrams] if inherited else []
    if outside:
        # Sentences are cut at words that cannot be spelled, so that no probability goes to them.
        cutting = replace(tokeniser, tokens_of=lambda word: tokeniser.tokens_of(word) if word in outside.words else ())
        most = max(_MOST_TO_PRUNE, 2 * options.ngrams)
        others.append(prune(estimate_from_text(outside.text, cutting, order, shop, most), size=options.ngrams))
    if others:
        ngrams = interpolate([ngrams, *others], _weights(transcripts, tokeniser, order, others))
    if unit in ("char", "gloss") or not options.spell:
        return Language(ngrams, unit)
    spellings = [_spelling(own.counts), *([_spelling(outside.words)] if outside else [])]
    spellings += [inherited.spelling] if inherited and inherited.spelling else []
    return Language(ngrams, unit, _evenly_mixed(spellings))


def _weights(transcripts: Sequence[str], tokeniser: Tokeniser, order: int, others: list[NgramModel]) -> np.ndarray:
    """Those under which a model of most of the transcripts, with the others, best predicts the rest."""
    cut = max(len(transcripts) * 4 // 5, len(transcripts) - _MOST_HELD_OUT)
    weights = np.append(0, np.ones(len(others)))
    if cut:
        first = estimate_from_text(Text(transcripts[:cut]), tokeniser, order)
        weights = fit_weights([first, *others], list(map(tokeniser.sentence, transcripts[cut:])))
    weights = np.maximum(weights, _LEAST_WEIGHT)
    return weights / weights.sum()


def _spelling(words: Iterable[str]) -> NgramModel:
    """Each word counts once, since an unknown word is like the rare ones."""
    spelled = estimate(([SPACE_TOKEN, *word, SPACE_TOKEN] for word in words), _SPELLING_ORDER)
    return prune(spelled, size=_SPELLING_NGRAMS)


def _evenly_mixed(models: list[NgramModel]) -> NgramModel:
    return interpolate(models, np.full(len(models), 1 / len(models))) if models[1:] else models[0]
