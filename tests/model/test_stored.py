"""Models that released versions wrote must keep reading as they did. These were trained on rendered lines."""

from pathlib import Path

import pytest

import hmmrec
from hmmrec.model.encoding import FORMAT_VERSION

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_version_opens_and_reads(version):
    recognizer = hmmrec.load(STORED / f"version-{version}")
    assert recognizer.recognize(STORED / "line.png").text == "كتب 12 سلام"
    words = recognizer.align(STORED / "line.png", "كتب 12 سلام").words
    sides = [side for word in words for side in (word.left, word.right)]
    assert sides == pytest.approx([185, 265, 123, 174, 27, 113], abs=2)
