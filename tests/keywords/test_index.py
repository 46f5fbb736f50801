import unicodedata

import numpy as np
import pytest

import hmmrec
from hmmrec.corpus.rendered import default_font, render_line

TEXTS = {"a": "كتب الباحث عن المدينة", "b": "الباحث كتب، 1850 صفحة", "c": "زار أمل ، زنجبار", "d": "عن كتب عن كتب"}


@pytest.fixture(scope="module")
def readings(model):
    recognizer = hmmrec.load(model)
    images = {name: render_line(text, "rtl", default_font()) for name, text in TEXTS.items()}
    images["blank"] = np.full((40, 200), 255, np.uint8)
    return {name: recognizer.recognize(image, "lattice") for name, image in images.items()}


@pytest.fixture(scope="module")
def path(readings, tmp_path_factory):
    hmmrec.build_index(readings.items()).save(path := tmp_path_factory.mktemp("index") / "index")
    return path


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("كتب", "abdd"),
        (unicodedata.normalize("NFD", " كَتَـب! "), "abdd"),
        ("زنجبار", "c"),  # no text that the model saw has it
        ("كتب الباحث", "a"),
        ("الباحث كتب 1850", "b"),
        ("عن كتب", "dd"),
        ("كتب المدينة", ""),
        ("امل زنجبار", "c"),
        ("Latin", ""),
    ],
)
def test_words_and_phrases_are_found(path, query, lines):
    hits = hmmrec.load_index(path).search(query)
    assert sorted(hit.id for hit in hits if hit.probability > 0.3) == list(lines)
    assert [hit.probability for hit in hits] == sorted((hit.probability for hit in hits), reverse=True)


def test_a_hit_has_the_box_of_its_words(path, readings):
    (hit,) = hmmrec.load_index(path).search("الباحث عن", limit=1)
    first, second = readings["a"].words[1:3]
    assert (hit.left, hit.right, hit.top) == pytest.approx(
        (second.left, first.right, min(first.top, second.top)), abs=8
    )


def test_bad_queries_and_files_are_errors(path, tmp_path):
    for query in ("؟", "كتب " * 200):
        with pytest.raises(hmmrec.HmmrecError, match=r"no word|limit"):
            hmmrec.load_index(path).search(query)
    for content in (b"", b"text", path.read_bytes()[:40], path.read_bytes()[:-1]):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(hmmrec.HmmrecError, match="not a sound keyword index"):
            hmmrec.load_index(tmp_path / "bad")
    hmmrec.build_index([]).save(tmp_path / "empty")
    assert hmmrec.load_index(tmp_path / "empty").search("كتب عن") == []
