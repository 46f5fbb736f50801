import io
import json
import logging
import shutil

import numpy as np
import pytest

import hmmrec
from tests.signing import GLOSSES, track, write_corpus

SMALL = {"network": {"width": 32, "layers": 1, "bottleneck": 16}, "neural": {"epochs": 15, "batch": 4}}


@pytest.fixture(scope="module")
def hybrid(train, gaussian, small_network):
    return train(kind="hybrid", start=gaussian, config=SMALL)


@pytest.fixture(scope="module")
def tandem(train, hybrid):
    return train(kind="tandem", start=hybrid, config={"copies": 0})


@pytest.fixture(params=["gaussian", "hybrid", "tandem", "seq2seq"])
def any_kind(request):
    return request.getfixturevalue(request.param)


def test_it_reads_glosses_and_finds_their_frames(any_kind, wer):
    recognizer, glosses = hmmrec.load(any_kind), ["بيت", "S+H", "S+H", "X"]
    assert recognizer.model.kind == any_kind.name and wer(any_kind) < 8
    rows, spans = track(glosses, np.random.default_rng(9))
    for reading in (recognizer.align(rows, " ".join(glosses)), recognizer.recognize(rows.reshape(-1, 2, 2))):
        assert [word.text for word in reading.words] == [char.text for char in reading.chars] == glosses
        assert np.abs(np.subtract([(word.left, word.right) for word in reading.words], spans)).max() <= 5
        assert {(word.top, word.bottom) for word in reading.words} == {(0, 0)}


def test_lattices_serve_as_for_lines(any_kind):
    reading = hmmrec.load(any_kind).recognize(track(["GIVE", "بيت"], np.random.default_rng(3))[0], "lattice")
    assert reading.lattice.nbest(3)[0].text == reading.text == "GIVE بيت" and reading.confidence > 0.5
    assert reading.lattice.oracle_errors("GIVE بيت") == (0, 0)
    reading.lattice.write_slf(file := io.StringIO(), "one")
    assert "W=GIVE" in file.getvalue() and hmmrec.build_index([("one", reading)]).search("give")[0].probability > 0.5


def test_it_learns_a_new_gloss(any_kind, wer, tmp_path):
    for seed, part in enumerate(("few", "others")):
        write_corpus(tmp_path / f"{part}.tsv", 40, seed, known=[*GLOSSES, "NEW"])
    hmmrec.train(tmp_path / "few.tsv", tmp_path / "new", start=any_kind, config={"neural": {"epochs": 15, "batch": 4}})
    assert wer(tmp_path / "new", tmp_path / "others.tsv") < 8 < wer(any_kind, tmp_path / "others.tsv")


def test_a_tandem_keeps_the_hybrids_network_and_adapts_to_signers(hybrid, train):
    before, after = (
        hmmrec.load(own).model
        for own in (hybrid, train(kind="tandem", start=hybrid, config={"copies": 0, "tune": False}))
    )
    assert after.adapted and all(
        (after.network.weights[name] == own).all() for name, own in before.network.weights.items()
    )


def test_mpe_and_outside_sentences_work_on_glosses(train, gaussian, wer, tmp_path):
    (tmp_path / "text").write_text("BOOK S+H X\nGIVE UNSEEN-SIGN\n" * 5)
    config = {"discriminative": {"rounds": 1}, "tune": False}
    assert wer(train(start=gaussian, criterion="mpe", config=config)) < 8
    language = hmmrec.load(train(start=gaussian, text=tmp_path / "text")).model.language
    assert "S\\+H" in language.ngrams.tokens and "UNSEEN-SIGN" not in language.ngrams.tokens


def test_a_list_of_phrases_and_an_arpa_file_replace_the_lm(gaussian, run, wer, tmp_path):
    rows = track(["BOOK", "X"], np.random.default_rng(1))[0]
    (tmp_path / "phrases").write_text("BOOK GIVE X\nS+H IX-1P\n")
    assert hmmrec.load(gaussian, lexicon=tmp_path / "phrases").recognize(rows).text == "BOOK GIVE X"
    run("info", gaussian, "--lm", "-o", "own.arpa")
    assert wer(gaussian, lm=tmp_path / "own.arpa") == wer(gaussian)


def test_the_commands_serve(gaussian, tracks, run):
    decoded = run("decode", gaussian, tracks / "test.tsv").stdout
    assert json.loads(run("score", tracks / "test.tsv", "--json", stdin=decoded).stdout)["wer"] < 8
    line = json.loads(run("decode", gaussian, tracks / "test0.npy", "--format", "json").stdout)
    assert line["id"] == "test0" and all(word["chars"][0]["text"] == word["text"] for word in line["words"])
    assert run("align", gaussian, tracks / "test.tsv").stdout.startswith(f"test0\t{line['words'][0]['text']}\t")
    assert "only a model of line images" in run("info", gaussian, "--draw-units", "-o", "a.png", status=1).stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (np.r_[np.zeros((30, 4)), np.full((1, 4), np.nan)], "NaN, infinity or .* in 1 frames, from frame 30"),
        (np.zeros((30, 5)), "5 numbers a frame, and the model's have 4"),
        (np.zeros((0, 4)), "must hold frames x numbers"),
        (np.zeros(30), "must hold frames x numbers"),
        (np.zeros((100_000, 4), np.int8), "the limit is"),
        (np.array([{}], object), "cannot read"),
        (b"\x93NUMPY\x01\x00\x10\x00{'shape': (", "cannot read"),
        (b"", "cannot read"),
    ],
)
def test_bad_features_are_named(gaussian, tmp_path, content, message):
    path = tmp_path / "bad.npy"
    path.write_bytes(content) if isinstance(content, bytes) else np.save(path, content)
    with pytest.raises(hmmrec.LineError, match=message):
        hmmrec.load(gaussian).recognize(path)


def test_training_names_bad_recordings_and_goes_on(tracks, wer, tmp_path, caplog):
    shutil.copytree(tracks, tmp_path, dirs_exist_ok=True)
    np.save(tmp_path / "train0.npy", np.zeros((40, 7)))
    np.save(tmp_path / "train3.npy", np.r_[np.full((4, 4), 1e10), np.load(tmp_path / "train3.npy")])
    np.save(tmp_path / "train1.npy", np.full((40, 4), np.inf))
    with (tmp_path / "train.tsv").open("a") as file:
        file.write("odd\ttrain2.npy\t\tBOOK </s>\n")
    with caplog.at_level(logging.WARNING):
        hmmrec.train(tmp_path / "train.tsv", tmp_path / "model", config={"copies": 0})
    assert all(f"train.tsv:{row}: skipped" in caplog.text for row in (1, 2, 121)) and wer(tmp_path / "model") < 8


@pytest.mark.parametrize(
    ("options", "message"),
    [({"kind": "bernoulli"}, "only line images"), ({"criterion": "scst"}, "for seq2seq models")],
)
def test_what_does_not_suit_signing_is_refused(train, options, message):
    with pytest.raises(hmmrec.HmmrecError, match=message):
        train(**options)


def test_lines_and_signing_do_not_mix(train, model, gaussian, corpora, tmp_path):
    with pytest.raises(hmmrec.HmmrecError, match="not both for signing"):
        train(start=model)
    with pytest.raises(hmmrec.HmmrecError, match="a seq2seq model reads signing"):
        hmmrec.train(corpora / "dev", tmp_path, kind="seq2seq")
    with pytest.raises(hmmrec.LineError, match="the model reads signing"):
        hmmrec.load(gaussian).recognize(corpora / "dev" / "000000.png")


def test_the_transformer_reads_alone_greedily_and_with_a_beam(seq2seq, wer):
    assert all(wer(seq2seq, search={"hmm_weight": 0, "sentences": count}) < 15 for count in (1, 4))
    with pytest.raises(hmmrec.HmmrecError, match="takes no other LM"):
        hmmrec.load(seq2seq, lexicon="words")


def test_self_critical_training_mends_a_weak_transformer(train, gaussian, wer, small_network):
    alone = {"search": {"hmm_weight": 0, "sentences": 1}, "tune": False}
    shape = {"width": 48, "layers": 1, "decoder_layers": 1, "dropout": 0.1}
    weak = train(
        kind="seq2seq", start=gaussian, config=alone | {"seq2seq": shape, "neural": {"epochs": 12, "batch": 16}}
    )
    config = alone | {
        "seq2seq": {"samples": 4},
        "neural": {"epochs": 20, "batch": 16, "learning_rate": 0.008, "distortion": 1},
    }
    assert wer(train(start=weak, criterion="scst", config=config)) < 0.8 * wer(weak)


def test_seq2seq_trains_all_that_it_needs_with_another_encoder(train, wer, small_network):
    config = {"seq2seq": {"encoder": "blstm", "width": 32, "layers": 1}, "neural": {"epochs": 3}, "copies": 0}
    folder = train(kind="seq2seq", criterion="scst", dev=None, config=config)
    assert hmmrec.load(folder).model.training["criterion"] == "scst" and wer(folder) < 8
