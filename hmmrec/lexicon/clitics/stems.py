"""What a text says about stems: an analysis is likely if *other* words have its stem, in the same kind of frame.

    P(analysis) = P(stem) P(frame | stem) P(clitics | frame)

A stem's probability is its count in the other words plus a share for new stems, spread by spelling. A word's
own count is left out, or else every word would be its own best stem.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmrec.lexicon.clitics.candidates import Candidates, best_rows
from hmmrec.lexicon.clitics.grammar import ARTICLE, PATTERNS, Pattern
from hmmrec.lexicon.clitics.keys import ALPHABET, Table, last_letters
from hmmrec.lexicon.clitics.spelling import SpellingModel, count_spellings, smoothed

PLAIN, DEFINITE, SUFFIXED, FUTURE = range(4)
_FRAME_PRIOR = np.array([0.55, 0.33, 0.11, 0.01])
# Rough odds of a clitic against none. They stay fixed: learnt from raw text, the odds of ي would soon take in
# every adjective that ends in it, and those of أ every elative.
_ODDS = {"أ": 1e-5, "و": 0.15, "ف": 0.006, "ب": 0.06, "ك": 0.004, "ل": 0.06, "س": 0.5, "لا": 1e-4, "ما": 1e-4}
_PRONOUN_SHARES = {"ه": 0.42, "ها": 0.38, "هم": 0.12, "هما": 0.03, "هن": 0.005, "نا": 0.015, "ك": 0.005, "كم": 0.005}
_RARE_PRONOUN_SHARE = 1e-4
_DAMPING = 0.7  # a count is raised to this power, because the uses of one form come in bursts
_NEW_STEMS = 0.6  # their count, for each distinct word
_FRAME_SMOOTHING = 3.0
_CLITIC_WEIGHT = 1.25
_REPEAT_WEIGHT = 0.1  # what that grows by, each time a word's count grows e-fold
_SURPLUS_COST = 0.3
_SHORT_STEM_COST = 1.2
_ROUNDS = 6


def _frame(pattern: Pattern) -> int:
    if "س" in pattern.proclitics:
        return FUTURE
    return DEFINITE if ARTICLE in pattern.proclitics else SUFFIXED if pattern.enclitic else PLAIN


def _log_odds(pattern: Pattern) -> float:
    share = _PRONOUN_SHARES.get(pattern.enclitic, _RARE_PRONOUN_SHARE) if pattern.enclitic else 1
    return math.log(share * math.prod(_ODDS.get(clitic, 1) for clitic in pattern.proclitics))


FRAMES = np.array([_frame(pattern) for pattern in PATTERNS])
_LOG_ODDS = np.array([_log_odds(pattern) for pattern in PATTERNS])
# A function word beats any other reading, and by more the fewer clitics it needs.
_LISTED_SCORES = np.array([25.0 - 3.5 * (len(pattern.proclitics) + bool(pattern.enclitic)) for pattern in PATTERNS])


class StemModel(NamedTuple):
    words: Table  # a word's count, and its pattern
    stems: Table  # a stem's damped count in each frame
    spelling: SpellingModel
    frames: np.ndarray  # P(frame | a stem's first and last letters)


class Evidence(NamedTuple):
    """For each row of some candidates."""

    score: np.ndarray
    word_count: np.ndarray
    others: np.ndarray  # the stem's damped count in each frame, in other words


def weigh(model: StemModel, rows: Candidates) -> Evidence:
    count, own_pattern = model.words.get(rows.word_key).T
    own = (rows.pattern == own_pattern) & ~rows.listed
    every, frame = np.arange(len(count)), FRAMES[rows.pattern]
    others = model.stems.get(rows.stem_key)
    others[every, frame] = np.maximum(others[every, frame] - own * _damped(count), 0)
    others[others < 0.5] = 0  # rounding errors
    others[:, FUTURE] = 0  # وسياسي would vouch for س+ياسي; a real verb also occurs without its س
    total = others.sum(axis=1)
    new_stem = _NEW_STEMS * len(model.words.keys) * model.spelling.probabilities(rows.folded)
    by_letters = model.frames[rows.folded[:, 0], last_letters(rows.folded), frame]
    in_frame = (others[every, frame] + _FRAME_SMOOTHING * by_letters) / (total + _FRAME_SMOOTHING)
    odds, log_count = _LOG_ODDS[rows.pattern], np.log(np.maximum(count, 1))
    # A frequent word is hardly a rare form of a rare stem.
    surplus = np.maximum(log_count - np.log1p(3 * total ** (1 / _DAMPING) * in_frame * np.exp(odds)), 0)
    score = np.log((total + new_stem) * in_frame) + odds * (_CLITIC_WEIGHT + _REPEAT_WEIGHT * log_count)
    score -= _SURPLUS_COST * surplus + _SHORT_STEM_COST * (rows.letters[:, 2] == 0)
    return Evidence(np.where(rows.listed, _LISTED_SCORES[rows.pattern], score), count, others)


def learn_stems(rows: Candidates, counts: np.ndarray, given: np.ndarray) -> StemModel:
    """Choose each word's analysis and count stems, in turn. `given` holds a word's row if it is known, or else -1."""
    # The first guess is a short stem that many words could have.
    sharers = Table.of_sums(rows.stem_key, np.ones(len(rows.word))).get(rows.stem_key)
    first_guess = _LOG_ODDS[rows.pattern] + 2 * (np.log(sharers) - np.count_nonzero(rows.letters, axis=1))
    first_guess = np.where(rows.listed, _LISTED_SCORES[rows.pattern], first_guess)
    chosen = np.where(given < 0, best_rows(first_guess, rows.starts), given)
    random = np.random.default_rng(0)
    for _ in range(_ROUNDS):
        # Two forms of a stem would swap analyses for ever, if all words moved at once.
        moving = (given < 0) & (random.random(len(chosen)) < 0.7)
        chosen = np.where(moving, best_rows(weigh(_counted(rows, counts, chosen), rows).score, rows.starts), chosen)
    return _counted(rows, counts, chosen)


def _counted(rows: Candidates, counts: np.ndarray, chosen: np.ndarray) -> StemModel:
    _, distinct = np.unique(rows.word_key[chosen], return_index=True)  # very long words may share a key
    chosen, counts = chosen[distinct], counts[distinct]
    words = Table.of_sums(rows.word_key[chosen], np.column_stack([counts, rows.pattern[chosen]]))
    counts, chosen = counts[~rows.listed[chosen]], chosen[~rows.listed[chosen]]
    in_frame = np.eye(len(_FRAME_PRIOR))[FRAMES[rows.pattern[chosen]]]
    stems = Table.of_sums(rows.stem_key[chosen], in_frame * _damped(counts)[:, None])
    letters = rows.folded[chosen]
    frames = np.zeros((ALPHABET, ALPHABET, len(_FRAME_PRIOR)))
    np.add.at(frames, (letters[:, 0], last_letters(letters)), in_frame)
    _, one_each = np.unique(rows.stem_key[chosen], return_index=True)
    return StemModel(words, stems, count_spellings(letters[one_each]), smoothed(frames, _FRAME_PRIOR, 20))


def _damped(counts: np.ndarray) -> np.ndarray:
    return counts**_DAMPING
