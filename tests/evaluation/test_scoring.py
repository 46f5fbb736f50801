import random
import unicodedata

import pytest

from hmmrec import HmmrecError, score


def test_counts():
    result = score({"a": "the cat sat", "b": "on it"}, {"a": "the hat sat down", "b": "on"})
    words, characters = result.words, result.characters
    assert (words.substitutions, words.deletions, words.insertions, words.length, result.wer) == (1, 1, 1, 5, 60)
    assert (characters.substitutions, characters.deletions, characters.insertions, characters.length) == (1, 3, 5, 16)


def test_a_missing_hypothesis_counts_as_deleted_and_is_named():
    result = score({"a": "abc", "b": "d"}, {"a": "abc", "z": "q"})
    assert (result.cer, result.missing, result.extra) == (25, ["b"], ["z"])


def test_unicode_form_spacing_and_ignored_characters_are_no_errors():
    assert score({"a": "été ici"}, {"a": unicodedata.normalize("NFD", " été. .  ici.")}, ignore=".").cer == 0


@pytest.mark.parametrize(
    ("reference", "hypotheses"), [({"a": "x"}, {}), ({"a": "x"}, {"b": "x"}), ({"a": ""}, {"a": "x"})]
)
def test_a_failure_never_becomes_a_number(reference, hypotheses):
    with pytest.raises(HmmrecError):
        score(reference, hypotheses)


def test_the_interval_has_the_binomial_width():
    generator = random.Random(0)
    result = score({str(n): "a" for n in range(2500)}, {str(n): generator.choice("ab") for n in range(2500)})
    low, high = result.characters.interval
    assert low < result.cer < high and high - low == pytest.approx(2 * 1.96, rel=0.12)


def test_an_ignored_space_still_separates_words():
    result = score({"a": "hello there"}, {"a": "hellothere"}, ignore=". ")
    assert (result.cer, result.wer) == (0, 100)


@pytest.mark.parametrize(
    ("rows", "message"), [("a\ta.png\nb\tb.png", "name files"), ("a one, two\nb six, ten", "expected a tab")]
)
def test_a_file_that_is_no_reference_is_refused(tmp_path, rows, message):
    (tmp_path / "reference").write_text(rows)
    with pytest.raises(HmmrecError, match=message):
        score(tmp_path / "reference", {"a": "one"})
