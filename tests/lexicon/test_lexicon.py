import pytest

from hmmrec.lexicon.lexicon import Entry, entries_of, escape, unit_of
from hmmrec.lexicon.tokeniser import CHARACTERS


@pytest.mark.parametrize("word", ["plain", "+", "c++", "+1", "a+b", "\\", "a\\+", "<s>", "<space>"])
def test_any_word_is_a_token_that_spells_it_and_joins_nothing(word):
    token = escape(word)
    assert entries_of([token], "word") == [Entry(token, word)]


def test_plus_marks_prefixes_and_suffixes():
    assert entries_of(["و+", "+ها", "+"], "word") == [
        Entry("و+", "و", False, True),
        Entry("+ها", "ها", True),
        Entry("+", "+"),
    ]


def test_characters():
    tokens = CHARACTERS.sentence("a +")
    assert tokens == ["a", "<space>", "+"]
    assert [entry.spelling for entry in entries_of(tokens, "char")] == ["a", " ", "+"]
    assert (unit_of([*tokens, "<s>"]), unit_of(["a", "ab"])) == ("char", "word")
