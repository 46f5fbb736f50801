import itertools
from collections import Counter

import numpy as np
import pytest

from hmmrec.lexicon.lexicon import entries_of
from hmmrec.lexicon.tokeniser import CHARACTERS, covering
from hmmrec.lexicon.vocabulary import VocabularyOptions, build_vocabulary, unknown_words

WORDS = {"والكتاب": 9, "الكتاب": 5, "كتاب": 4, "(كتابها)،": 2, "بالقلم": 1, "قلم": 1}


def spelled(tokens):
    return "".join(entry.spelling for entry in entries_of(tokens, "word"))


def test_punctuation_is_split_off_words():
    vocabulary = build_vocabulary(WORDS, "word", VocabularyOptions())
    assert list(vocabulary) == ["والكتاب", "الكتاب", "كتاب", "(+", "+)", "+،", "كتابها", "قلم", "بالقلم"]
    assert unknown_words(vocabulary, {"(قلم)": 3, "وقلم": 2}) == 2


def test_the_most_frequent_words_stay_whole_and_the_rest_are_split():
    vocabulary = build_vocabulary(WORDS, "morph", VocabularyOptions(whole=1))
    assert (vocabulary["والكتاب"], vocabulary["كتاب"], vocabulary["ال+"]) == (9, 11, 6)
    assert covering(vocabulary).sentence("والكتاب بقلمها وقلم") == ["والكتاب", "ب+", "قلم", "+ها", "<unk>"]
    assert list(build_vocabulary(WORDS, "morph", VocabularyOptions(2, 1))) == ["كتاب", "والكتاب"]


def test_parts_of_words_end_where_the_pen_lifts():
    vocabulary = build_vocabulary({"والسَماء": 1, "دَار": 1, "Paris": 1}, "paw", VocabularyOptions())
    assert set(vocabulary) == {"و+", "ا+", "لسَما+", "ء", "دَ+", "ر", "Paris"}


def test_characters():
    assert build_vocabulary({"aba": 2, "+": 1}, "char", VocabularyOptions()) == {"a": 4, "<space>": 3, "b": 2, "+": 1}
    assert CHARACTERS.sentence("ab c") == ["a", "b", "<space>", "c"]


@pytest.mark.parametrize("unit", ["word", "morph", "paw"])
def test_an_uncut_vocabulary_spells_its_own_text(unit):
    random, pieces = np.random.default_rng(0), ["و", "ل", "ال", "كتاب", "ها", "ة", "+", "\\", "(", ".", "7", "َ", "<s>"]
    words = Counter("".join(random.choice(pieces, random.integers(1, 5))) for _ in range(1500))
    tokeniser = covering(build_vocabulary(words, unit, VocabularyOptions(whole=5)))
    assert all(spelled(tokeniser.tokens_of(word)) == word for word in words)


def test_a_cover_is_the_likeliest_of_all():
    random, pieces = np.random.default_rng(1), ["a", "b", "ab", "ba", "aab"]
    weights = {form.format(piece): random.random() for piece in pieces for form in ("{}+", "{}", "+{}")}
    total, tokeniser, best = sum(weights.values()), covering(weights), {}
    for before, after in itertools.product(range(4), repeat=2):
        for row in itertools.product(pieces, repeat=before + 1 + after) if before + after < 4 else ():
            tokens = [*(f"{p}+" for p in row[:before]), row[before], *(f"+{p}" for p in row[before + 1 :])]
            best["".join(row)] = max(best.get("".join(row), 0), np.prod([weights[t] / total for t in tokens]))
    for word in (word for word in best if len(word) <= 4 and word not in pieces):
        tokens = tokeniser.tokens_of(word)
        assert spelled(tokens) == word
        assert np.prod([weights[token] / total for token in tokens]) == pytest.approx(best[word])
