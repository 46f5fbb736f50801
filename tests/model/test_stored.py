"""What released versions wrote must keep working. These come from rendered lines and made-up data."""

from pathlib import Path

import pytest

import hmmrec
from hmmrec.keywords import index
from hmmrec.lexicon import segmenter
from hmmrec.lexicon.scheme import read_scheme
from hmmrec.lexicon.segmenting import segment_lines
from hmmrec.model.encoding import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_opens_and_reads(version):
    if version == 2:
        pytest.importorskip("torch", reason="this one is a hybrid")
    recognizer = hmmrec.load(STORED / f"version-{version}")
    assert recognizer.recognize(STORED / "line.png").text == "كتب 12 سلام"
    words = recognizer.align(STORED / "line.png", "كتب 12 سلام").words
    sides = [side for word in words for side in (word.left, word.right)]
    assert sides == pytest.approx([185, 265, 123, 174, 27, 113], abs=2 if version == 1 else 5)


def test_a_stored_model_of_signing_reads_its_video():
    pytest.importorskip("av", reason="video needs the extra `neural`")
    reading = hmmrec.load(STORED / "signs-2", search={"hmm_weight": 0.5}).recognize(STORED / "signs.mp4")
    assert reading.text == "BOOK GIVE" and reading.words[0].right < 30 < reading.words[1].right


@pytest.mark.parametrize("version", range(1, index.FORMAT_VERSION + 1))
def test_every_index_version_opens_and_finds(version):
    (hit,) = hmmrec.load_index(STORED / f"index-{version}").search("12 سلام")
    assert (hit.id, hit.left, hit.right) == ("line", 27, 174)


@pytest.mark.parametrize("version", range(1, segmenter.FORMAT_VERSION + 1))
def test_every_segmenter_version_opens_and_splits(version):
    lines = segment_lines(
        segmenter.load_segmenter(STORED / f"segmenter-{version}"), ["وكتابها للوزير"], read_scheme("D3")
    )
    assert list(lines) == ["و+ كتاب +ها ل+ ال+ وزير"]
