import pytest

from hmmrec import HmmrecError
from hmmrec.lexicon.lists import holds_tokens, read_lexicon
from hmmrec.text.normalisation import Normalisation


def read(tmp_path, text):
    (tmp_path / "list.txt").write_text(text, "utf-8")
    return read_lexicon(tmp_path / "list.txt", Normalisation())


@pytest.mark.parametrize(
    "text",
    [
        "Le Havre\t5\nNice\t2\n#\t1\n",
        '\ufeffword\tcount\r\n\r\n"Le  Havre"\t5.0\r\n Nice \t2e0\tnote\r\n#\t1',
        "# my towns\nLe Havre\t4\nNice\t2\nLe Havre\t1\n#\t1\n",
    ],
)
def test_lists_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == {"Le Havre": 5, "Nice": 2, "#": 1}


@pytest.mark.parametrize(
    "text", ["Nice 30\nPau 2\n", "Nice,30\nPau,2\n", "Nice;30\nPau;2\n", "6000\tNice\n6400\tPau\n"]
)
def test_other_columns_are_refused(tmp_path, text):
    with pytest.raises(HmmrecError, match=r"list\.txt:1: .*number"):
        read(tmp_path, text)


def test_a_number_may_be_part_of_an_entry(tmp_path):
    assert list(read(tmp_path, "Nice 06\t\nPau 64\t\n")) == ["Nice 06", "Pau 64"]
    assert list(read(tmp_path, "12\t7\n3.5\t2\n")) == ["12", "3.5"]


def test_a_plus_marks_pieces_only_in_a_lexicon_of_them():
    assert not holds_tokens(["C++", "A+", "+33", "a\\b"])
    assert all(holds_tokens(["word", piece]) for piece in ("و+", "+ها", "+,", "<space>"))
