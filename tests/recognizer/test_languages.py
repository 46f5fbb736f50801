import logging
import shutil
import unicodedata

import numpy as np
import pytest

import hmmrec
from hmmrec.corpus.rendered import default_font, render_line
from hmmrec.lm.arpa import write_arpa
from hmmrec.lm.kneser_ney import estimate
from hmmrec.recognizer import language
from hmmrec.search import graph_file
from hmmrec.training import api

TOWNS = ["سيدي بوزيد", "منزل تميم", "منزل جميل", "قابس", "دار شعبان الفهري"]


def read(recognizer, text):
    return recognizer.recognize(render_line(text, "rtl", default_font())).text


def arpa(path, sentences):
    with path.open("w", encoding="utf-8") as file:
        write_arpa(estimate([sentence.split() for sentence in sentences], 2), file)
    return path


def listed(path, entries):
    path.write_text(unicodedata.normalize("NFD", "\r\n\r\n".join(entries)), "utf-8-sig")
    return path


def test_a_closed_list_gives_one_entry_whatever_the_image(model, tmp_path):
    recognizer = hmmrec.load(model, lexicon=listed(tmp_path / "towns.txt", TOWNS))
    assert [read(recognizer, town) for town in TOWNS] == TOWNS
    assert all(read(recognizer, text) in TOWNS for text in ("منزل", "قابس منزل تميم", "كتب الباحث"))
    with pytest.raises(hmmrec.HmmrecError, match="closed list"):
        hmmrec.load(model, lexicon=tmp_path / "towns.txt", lm=arpa(tmp_path / "lm.arpa", TOWNS))


def test_a_closed_vocabulary_widens_the_beam_unless_the_user_chose_one(corpora, model, tmp_path):
    lm, words = arpa(tmp_path / "lm.arpa", TOWNS), listed(tmp_path / "words.txt", " ".join(TOWNS).split())
    assert hmmrec.load(model, lm=lm, lexicon=words).search.beam > hmmrec.load(model, lm=lm).search.beam
    assert hmmrec.load(model, lm=lm, lexicon=words, search={"beam": 9}).search.beam == 9
    closed = {"copies": 0, "tune": False, "lm": {"unit": "word", "spell": False}}
    for name, search, beam in (("default", {}, 40), ("chosen", {"beam": 9}, 9)):
        trained = hmmrec.train(corpora / "dev.tsv", tmp_path / name, start=model, config=closed | {"search": search})
        assert trained.search.beam == beam


def test_a_list_gives_one_entry_unless_the_images_are_too_long_for_that(model, tmp_path):
    words, line = (
        listed(tmp_path / "words.txt", ["دار", "بيت", "داربيت", "عن قابس"]),
        "بيت عن قابس دار بيت دار دار بيت بيت",
    )
    recognizer = hmmrec.load(model, lexicon=words)
    assert [read(recognizer, text) for text in ("دار بيت", "عن قابس", line)] == ["داربيت", "عن قابس", line]
    assert read(hmmrec.load(model, lexicon=words, entries="many"), "دار بيت") == "دار بيت"
    assert len(read(hmmrec.load(model, lexicon=words, entries="one"), line)) <= 7


def test_a_model_in_dictionary_spelling_is_refused(model, tmp_path):
    with pytest.raises(hmmrec.HmmrecError, match="dictionary spelling"):
        hmmrec.load(model, lm=arpa(tmp_path / "lm.arpa", ["ل+ ال+ باحث"]))


def test_a_thin_lattice_or_an_endless_beam_does_not_change_confidences(model):
    image = render_line("كتب المدير", "rtl", default_font())
    usual = hmmrec.load(model, search={"lattice_beam": 10}).recognize(image)
    thin = hmmrec.load(model, search={"lattice_beam": 0}).recognize(image, "lattice")
    assert thin == usual and len(thin.lattice.nbest(5)) == 1
    endless = hmmrec.load(model, search={"beam": np.inf, "lattice_beam": np.inf, "max_active": 100})
    assert endless.recognize(image, "lattice").lattice.nbest(3)[0].text == usual.text


def test_morphs_are_read_joined(model, tmp_path):
    lm = arpa(tmp_path / "lm.arpa", ["و+ كتب +ها", "ب+ ال+ قلم", "ل+ ل+ باحث"])
    lexicon = listed(tmp_path / "morphs.txt", ["و+", "ب+", "ل+", "ال+", "كتب", "قلم", "باحث", "+ها"])
    text = "بكتبها والقلم للباحث"
    assert read(hmmrec.load(model, lm=lm, lexicon=lexicon), text) == text


def test_words_that_an_lm_lacks_are_spelled_unless_a_lexicon_forbids_it(model, tmp_path):
    lm, text = arpa(tmp_path / "lm.arpa", ["كتب الباحث", "قلم"]), "كتب المدير قلم"
    assert read(hmmrec.load(model, lm=lm), text) == text
    closed = hmmrec.load(model, lm=lm, lexicon=listed(tmp_path / "words.txt", ["كتب", "الباحث", "قلم"]))
    assert set(read(closed, text).split()) <= {"كتب", "الباحث", "قلم"}


@pytest.fixture
def compilations(monkeypatch):
    """Keeps even small graphs, and lists the languages that are compiled."""
    made, real = [], language.compile_graph
    for module in (graph_file, api):
        monkeypatch.setattr(module, "WORTH_KEEPING", 1)
    monkeypatch.setattr(language, "compile_graph", lambda *given: made.append(given[0]) or real(*given))
    return made


def test_a_compiled_lm_is_reused_only_while_it_fits(model, tmp_path, compilations, caplog):
    lm = arpa(tmp_path / "lm.arpa", ["كتب الباحث", "قلم Latin"])
    for _ in range(2):
        caplog.clear()
        with caplog.at_level(logging.WARNING):
            assert read(hmmrec.load(model, lm=lm), "كتب المدير") == "كتب المدير"
        assert "such as Latin" in caplog.text and len(compilations) == 1
    (kept,) = tmp_path.glob("lm.arpa.*.compiled")
    random, sound = np.random.default_rng(0), kept.read_bytes()
    for number, damaged in enumerate([sound[:-5], sound[:100], sound[:-400] + random.bytes(400)], 2):
        kept.write_bytes(damaged)
        hmmrec.load(model, lm=lm)
        assert len(compilations) == number and kept.read_bytes() == sound
    hmmrec.load(model, lm=arpa(lm, ["دار"]))
    assert "دار" in compilations[-1].ngrams.tokens
    kept.write_text("a user's own file")
    hmmrec.load(model, lm=lm)
    assert kept.read_text() == "a user's own file"


def test_a_compiled_lm_with_wild_indices_is_not_used(model, tmp_path, compilations):
    loaded = hmmrec.load(model).model
    graph, letters = language.compile_graph(loaded.language, loaded.inventory), len(loaded.inventory.letters)
    graph.lm.target[3] = 10**9
    graph_file.kept_graph(tmp_path / "kept", "", letters, lambda: graph)
    sound = graph_file.kept_graph(
        tmp_path / "kept", "", letters, lambda: language.compile_graph(*compilations[:1], loaded.inventory)
    )
    assert sound.lm.target[3] != 10**9


def test_training_compiles_its_own_lm(corpora, model, tmp_path, compilations):
    hmmrec.train(corpora / "dev", tmp_path / "model", start=model, config={"copies": 0})
    moved = shutil.copytree(tmp_path / "model", tmp_path / "moved")
    assert read(hmmrec.load(moved), "كتب الباحث") == "كتب الباحث"
    assert len(compilations) == 1 and (moved / "lm.compiled").exists()
