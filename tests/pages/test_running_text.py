import random
from dataclasses import replace

import numpy as np
import pytest

import hmmrec
from hmmrec.lexicon.tokeniser import CHARACTERS
from hmmrec.recognizer.passes import Passes, observe
from hmmrec.recognizer.spreading import shares_of
from hmmrec.search.graph import compile_graph
from hmmrec.training.config import LmOptions
from hmmrec.training.language_model import build_language
from tests.pages_made import TEXTS, page_xml


@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_paragraphs_lines_score_as_one_sentence(unit, model, export):
    loaded, lines = hmmrec.load(model).model, hmmrec.read_corpus(export)[:2]
    loaded = replace(loaded, language=build_language(unit, [" ".join(TEXTS)] * 3, LmOptions(spell=False), None, None))
    passes = Passes(loaded, compile_graph(loaded.language, loaded.inventory))
    first, second = (observe(loaded, loaded.load(line.source)) for line in lines)
    tokens = CHARACTERS.sentence if unit == "char" else str.split
    for region, before in (("a", TEXTS[0] + " "), ("b", "")):
        _, found = passes.decode([first._replace(region="a"), second._replace(region=region)], loaded.search, False)
        assert loaded.inventory.text_of(found.units).text == TEXTS[1]
        expected = loaded.language.ngrams.token_scores([tokens(before + TEXTS[1])])[-1 - len(tokens(TEXTS[1])) :]
        assert found.lattice.arcs.lm[found.path].sum() == pytest.approx(expected.sum(), abs=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_text_is_shared_out_despite_errors_and_what_surrounds_it(seed):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(400)]
    lines = [" ".join(words[start : start + 8]) for start in range(120, 280, 8)]
    read = ["".join(chance.choice(["", "x", "xy"]) if chance.random() < 0.1 else c for c in line) for line in lines]
    assert np.mean(np.equal(shares_of(" ".join(words), read), lines)) >= 0.9


def test_a_word_may_be_broken_and_a_line_may_be_blank():
    parts = shares_of("cum Innumerabiles apud tumulum", ["cum innumerabi", "", "les apud tumulum"])
    assert parts == ["cum Innumerabi", "", "les apud tumulum"]


def test_an_edition_becomes_training_data(page, export, model, call, tmp_path):
    (export / "page" / "scan.xml").write_text(page_xml(page[1], [""] * 6), "utf-8")
    (tmp_path / "edition").mkdir()
    (tmp_path / "edition" / "scan.txt").write_text("\ufeff" + "\r\n".join(" ".join(TEXTS).split()), "utf-8")
    call("align", model, export, "--text", "edition", "-o", "aligned")
    lines = hmmrec.read_corpus(tmp_path / "aligned")
    assert [line.text for line in lines] == TEXTS and lines[0].cut.picture()
