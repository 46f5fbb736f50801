import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import hmmrec
from hmmrec.corpus.rendered import default_font, render_line
from hmmrec.lm.arpa import write_arpa
from hmmrec.lm.kneser_ney import estimate
from hmmrec.recognizer.passes import LINES_A_TRANSFORM, by_writer

WORDS = ["كتب", "الباحث", "1850", "صفحة", "عن", "المدينة", "القديمة"] * 3


@pytest.fixture(scope="module")
def recognizer(model):
    return hmmrec.load(model)


def pasted(words, scale=1.0):
    """A line of words drawn one by one from the right, and where each one's ink lies."""
    pieces = [np.asarray(render_line(word, "rtl", default_font())) for word in words]
    pieces = [piece[:, (inked := np.flatnonzero(piece.min(0) < 128))[0] : inked[-1] + 1] for piece in pieces]
    line = np.hstack([np.pad(piece, ((0, 0), (7, 7)), constant_values=255) for piece in pieces[::-1]])
    rights = line.shape[1] - 7 - np.cumsum([0] + [piece.shape[1] + 14 for piece in pieces[:-1]])
    image = Image.fromarray(line).resize(
        (round(line.shape[1] * scale), round(len(line) * scale)), Image.Resampling.BILINEAR
    )
    return image, scale * np.column_stack([rights - [piece.shape[1] for piece in pieces], rights])


@pytest.mark.parametrize("adapt", [False, True])
def test_unseen_sentences_are_read(recognizer, corpora, cer, adapt):
    assert recognizer.model.adapted is not None
    assert cer(recognizer, corpora / "test.tsv", adapt=adapt) < 5


def test_numbers_come_out_in_logical_order(recognizer, corpora):
    numbered = [line for line in hmmrec.read_corpus(corpora / "train") if "1850" in line.text or "1962" in line.text]
    assert len(numbered) == 4 and all(recognizer.recognize(line.path).text == line.text for line in numbered)


@pytest.mark.parametrize("scale", [0.6, 1, 5.3])
def test_boxes_do_not_drift_along_a_long_line(recognizer, scale):
    image, truth = pasted(WORDS, scale)
    reading = recognizer.align(image, " ".join(WORDS))
    assert [word.text for word in reading.words] == WORDS
    assert np.abs([(word.left, word.right) for word in reading.words] - truth).max() < 8 * scale
    assert all(0.1 * image.height < word.top < word.bottom < 0.9 * image.height for word in reading.words)


def test_characters_run_right_to_left_but_digits_left_to_right(recognizer):
    chars = recognizer.align(pasted(["كتب", "1850"])[0], "كتب 1850").chars
    assert [char.text for char in sorted(chars, key=lambda char: char.left)] == list("1850بتك")


def test_align_normalises_and_names_unknown_letters(recognizer, caplog):
    words = ["كتب", "أمل", "گل", "عن"]
    reading = recognizer.align(pasted(words)[0], unicodedata.normalize("NFD", "  ".join(words)))
    assert [word.text for word in reading.words] == words
    assert "U+06AF ARABIC LETTER GAF" in caplog.text


def test_blank_paper_reads_as_nothing(recognizer):
    paper = np.random.default_rng(0).normal(220, 3, (60, 600)).astype("u1")
    assert recognizer.recognize(paper).text == recognizer.recognize(Image.new("1", (90, 40))).text == ""
    with pytest.raises(hmmrec.LineError, match="blank"):
        recognizer.align(paper, "كتب")


def test_any_picture_gives_a_reading_inside_it_or_a_line_error(recognizer):
    random, read = np.random.default_rng(0), 0
    for _ in range(60):
        height, width = random.choice([4, 5, 9, 40, 300]), random.choice([4, 7, 30, 900])
        try:
            reading = recognizer.recognize(random.random((height, width)) > random.choice([0.002, 0.1, 0.5, 0.9]))
        except hmmrec.LineError:
            continue
        read += 1
        assert all(0 <= s.left < s.right <= width and 0 <= s.top < s.bottom <= height for s in reading.chars)
    assert read > 40


def test_a_page_is_not_read_as_one_line(recognizer):
    line = np.asarray(pasted(WORDS[:7])[0])
    with pytest.raises(hmmrec.LineError, match="lines of writing"):
        recognizer.recognize(np.vstack([line] * 8))


def test_jobs_and_texts_do_not_change_what_is_read(recognizer, corpora):
    lines = hmmrec.read_corpus(corpora / "test.tsv")
    assert list(recognizer.recognize_corpus(lines, 1)) == list(
        recognizer.recognize_corpus([replace(u, text="") for u in lines], 2)
    )


def test_a_lexicon_limits_the_words(model, tmp_path):
    (tmp_path / "words.txt").write_text(unicodedata.normalize("NFD", "كتب\nالباحث\r\n\nأمل\t12\n"), "utf-8-sig")
    limited = hmmrec.load(model, lexicon=tmp_path / "words.txt", entries="many")
    assert limited.recognize(pasted(["كتب", "أمل", "الباحث"])[0]).text == "كتب أمل الباحث"
    assert set(limited.recognize(pasted(WORDS[:7])[0]).text.split()) <= {"كتب", "الباحث", "أمل"}


def test_writers_are_grouped_in_bounded_parts():
    groups = by_writer(["a", "", "b", "a", ""] + ["c"] * (LINES_A_TRANSFORM + 2))
    assert list(groups[:4]) == [[0, 3], [1], [2], [4]]
    assert [len(group) for group in groups[4:]] == [LINES_A_TRANSFORM // 2 + 1] * 2


def test_a_narrow_beam_never_gives_half_a_word(model, corpora, tmp_path):
    words = ["المخطوطات", "والبساتين"]
    (tmp_path / "words.txt").write_text("\n".join(words), "utf-8")
    limited = hmmrec.load(model, lexicon=tmp_path / "words.txt", search={"max_active": 2}, entries="many")
    readings = limited.recognize_corpus(hmmrec.read_corpus(corpora / "test"))
    assert {word for reading in readings for word in reading.text.split()} == set(words)


def test_other_toolkits_files_are_refused_with_the_fix(model, tmp_path):
    (tmp_path / "lexicon.txt").write_text("كتب\nقلم ق ل م\n", "utf-8")
    with pytest.raises(hmmrec.HmmrecError, match=r"lexicon\.txt:2: expected one entry a line"):
        hmmrec.load(model, lexicon=tmp_path / "lexicon.txt")
    with (tmp_path / "lm.arpa").open("w", encoding="utf-8") as file:
        write_arpa(estimate([["ك", "ت", "<sp>", "ب"]], 2), file)
    with pytest.raises(hmmrec.HmmrecError, match="gap is <sp>; rename that to <space>"):
        hmmrec.load(model, lm=tmp_path / "lm.arpa")
