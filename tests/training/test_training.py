import logging
import os
import random
import re
import shutil

import numpy as np
import pytest
from filelock import FileLock
from PIL import Image

import hmmrec
from hmmrec.corpus.synthesis import write_rendered_corpus
from hmmrec.corpus.utterance import Skipped
from hmmrec.model.folder import WORK_FOLDER, load_model
from hmmrec.parallel.executor import Executor
from hmmrec.training import stages
from hmmrec.training.config import HmmOptions
from hmmrec.training.em import Trainer, update_rule
from hmmrec.training.extraction import Extraction, shards_in
from hmmrec.training.journal import Journal
from hmmrec.training.lines import transcribed
from hmmrec.training.passes import Batch
from hmmrec.training.tying import untied_model


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def untuned(quick):
    return quick | {"tune": False}


@pytest.fixture
def stop_once(monkeypatch):
    """Makes the next training stop in the stage after the full model."""
    original = stages.writer_adaptive

    def stop(run, model):
        monkeypatch.setattr(stages, "writer_adaptive", original)
        raise KeyboardInterrupt

    monkeypatch.setattr(stages, "writer_adaptive", stop)


def test_one_job_and_any_row_order_give_the_same_model(corpora, model, untuned, tmp_path):
    rows = (corpora / "train.tsv").read_text("utf-8").splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    (corpora / "shuffled.tsv").write_text("".join(rows), "utf-8")
    hmmrec.train(corpora / "shuffled.tsv", tmp_path, config=untuned, jobs=1)
    assert files(tmp_path) == files(model)


def test_a_stopped_run_resumes_to_the_same_model(corpora, model, untuned, tmp_path, stop_once, caplog):
    with pytest.raises(KeyboardInterrupt):
        hmmrec.train(corpora / "train.tsv", tmp_path, config=untuned)
    with pytest.raises(hmmrec.HmmrecError, match="training has not finished"):
        hmmrec.load(tmp_path)
    with caplog.at_level(logging.INFO, "hmmrec"):
        hmmrec.train(corpora / "train.tsv", tmp_path, config=untuned)
    assert "resuming after stage 5" in caplog.text and "first model" not in caplog.text
    assert files(tmp_path) == files(model)


def test_work_is_not_reused_after_an_image_changes(corpora, untuned, tmp_path, stop_once, caplog):
    with pytest.raises(KeyboardInterrupt):
        hmmrec.train(corpora / "dev.tsv", tmp_path, config=untuned)
    os.utime(corpora / "dev" / "000003.png", (1, 1))
    with caplog.at_level(logging.INFO, "hmmrec"):
        hmmrec.train(corpora / "dev.tsv", tmp_path, config=untuned)
    assert "starting afresh" in caplog.text and "resuming" not in caplog.text


@pytest.mark.parametrize("algorithm", ["viterbi", "baum-welch"])
def test_the_likelihood_never_falls_within_a_stage(corpora, model, tmp_path, algorithm):
    loaded, skipped = load_model(model), Skipped()
    lines = transcribed(hmmrec.read_corpus(corpora / "test.tsv"), loaded.normalisation, False, skipped)
    with Executor() as executor:
        Extraction(loaded.front_end, loaded.inventory, loaded.visual.topology).write(lines, tmp_path, executor, skipped)
        batches = [Batch(shard) for shard in shards_in(tmp_path)]
        trainer = Trainer(
            batches, update_rule(batches, HmmOptions(), executor), algorithm, executor, Journal(tmp_path / "passes")
        )
        trainer.align(loaded.visual)
        visual, history = untied_model(trainer, loaded.visual.topology), []
        for _ in range(8):
            statistics = trainer.gather(visual, realign=True)
            history.append(statistics.log_likelihood / statistics.frames)
            visual = trainer.update(visual, statistics)
    assert (np.diff(history) > -1e-3).all() and history[-1] > history[0] + 0.1


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "bernoulli"},
        {"hmm": {"algorithm": "baum-welch", "questions": "clustered"}, "features": {"reposition": "none"}},
        {
            "hmm": {"context": False, "states": 4},
            "transforms": {"lda": False, "cmllr": False},
            "text": {"form": "NFKC"},
        },
    ],
    ids=["bernoulli", "baum-welch", "plain"],
)
def test_other_kinds_of_training_read_too(corpora, cer, tmp_path, options):
    hmmrec.train(corpora / "train", tmp_path, dev=corpora / "dev", config={"copies": 1} | options)
    assert cer(hmmrec.load(tmp_path), corpora / "test") < 10


def test_another_kind_starts_from_a_models_alignments(corpora, model, cer, tmp_path):
    trained = hmmrec.train(
        corpora / "train", tmp_path, start=model, kind="bernoulli", config={"copies": 1, "tune": False}
    )
    assert trained.model.visual.emissions.kind == "bernoulli"
    assert trained.model.visual.topology.lengths.tolist() == load_model(model).visual.topology.lengths.tolist()
    assert cer(trained, corpora / "test") < 10


def test_dev_text_never_reaches_the_model_but_held_out_text_does(corpora, quick, tmp_path):
    words = quick | {"lm": {"unit": "word"}}
    texts = " ".join(line.text for line in hmmrec.read_corpus(corpora / "train"))
    everything = set(texts.replace("،", " +،").split())
    for name, dev in (("given", corpora / "dev"), ("held-out", None)):
        trained = hmmrec.train(corpora / "train", tmp_path / name, dev=dev, config=words).model
        assert set(trained.language.ngrams.tokens) - {"<s>", "</s>", "<unk>"} == everything
        assert "tuned on" in trained.training


def test_outside_text_joins_the_language_model(corpora, untuned, tmp_path, caplog):
    (tmp_path / "more.txt").write_text("قلم¿ جديد Latin وطنٌ\n" * 3, "utf-8")
    config = untuned | {"lm": {"unit": "word"}}
    tokens = hmmrec.train(
        corpora / "dev", tmp_path / "m", text=tmp_path / "more.txt", config=config
    ).model.language.ngrams.tokens
    assert {"قلم", "وطن"} <= set(tokens) and "Latin" not in tokens
    assert "3 of the 12 words" in caplog.text


def test_adapting_learns_a_new_letter(model, cer, tmp_path):
    sentences = ["گتب الطالب الدرس", "قرأت گتابا جديدا", "في المگتبة گتب گثيرة", "شگر الضيف صاحب البيت", "گل يوم"]
    (tmp_path / "text.txt").write_text("\n".join(sentences), "utf-8")
    for seed, name in enumerate(("few", "others")):
        write_rendered_corpus(tmp_path / "text.txt", tmp_path / name, 2, None, seed, None)
    adapted = hmmrec.train(tmp_path / "few", tmp_path / "adapted", start=model)
    assert cer(hmmrec.load(model), tmp_path / "others") > 6
    assert cer(hmmrec.load(tmp_path / "adapted"), tmp_path / "others") < 2
    assert adapted.model.search == load_model(model).search
    with pytest.raises(hmmrec.HmmrecError, match="settles the option features"):
        hmmrec.train(tmp_path / "few", tmp_path / "other", start=model, config={"features": {"height": 32}})


def test_bad_lines_are_named_and_counted_and_the_run_goes_on(corpora, untuned, tmp_path, caplog):
    folder = shutil.copytree(corpora / "dev", tmp_path / "corpus")
    (folder / "000000.png").write_text("not a picture")
    (folder / "000001.gt.txt").write_text(" \n")
    (folder / "000002.gt.txt").write_text("كلمة " * 200, "utf-8")
    Image.new("L", (400, 2)).save(folder / "000003.png")
    hmmrec.train(folder, tmp_path / "model", config=untuned)
    for reason in (
        "000000: .*not an image",
        "000001: the transcript is empty",
        r"000002: .*has \d+ frames and needs",
        "000003: .*400 x 2",
    ):
        assert sum(bool(re.search(reason, message)) for message in caplog.messages) == 1
    assert "skipped 4 of 10 lines" in caplog.text


def test_nothing_usable_is_an_error_and_leaves_nothing(tmp_path):
    (tmp_path / "corpus.tsv").write_text("a\tabsent.png\tw\ttext\n")
    with pytest.raises(hmmrec.HmmrecError, match="no line of the corpus can be used"):
        hmmrec.train(tmp_path / "corpus.tsv", tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("name", ["thesis.txt", "model.json"])
def test_a_folder_with_other_files_is_left_alone(corpora, tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(hmmrec.HmmrecError, match="not an hmmrec model"):
        hmmrec.train(corpora / "dev", tmp_path)
    assert files(tmp_path) == {name: b"{}"}


def test_two_runs_cannot_share_a_folder(corpora, tmp_path):
    (tmp_path / WORK_FOLDER).mkdir()
    with FileLock(tmp_path / WORK_FOLDER / "hmmrec.lock"), pytest.raises(hmmrec.HmmrecError, match="another hmmrec"):
        hmmrec.train(corpora / "dev", tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[hmm]\nleafs = 3", "unknown option 'leafs'; did you mean 'leaves'"),
        ("copies = -1", "copies must be between"),
        ("copies = true", "copies must be of type int"),
        ("[features]\nreposition = 'up'", "must be one of none, vertical"),
        ("copies = ", "Invalid value"),
        ("hmm = 3", "hmm must be"),
    ],
)
def test_a_bad_config_says_what_is_wrong(corpora, tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(hmmrec.HmmrecError, match=f"c.toml: .*{message}"):
        hmmrec.train(corpora / "dev", tmp_path / "model", config=tmp_path / "c.toml")


def test_real_handwriting(real_data, tmp_path):
    corpus = real_data / "saintgall"
    recognizer = hmmrec.train(corpus / "train.tsv", tmp_path, config={"copies": 0, "tune": False})
    lines = hmmrec.read_corpus(corpus / "dev.tsv")
    found = {line.id: reading.text for line, reading in zip(lines, recognizer.recognize_corpus(lines))}
    assert hmmrec.score(corpus / "dev.tsv", found, ignore=".").cer < 4


@pytest.mark.parametrize("rows", ["a", "cat\ndog", "ب\nت\n" * 3])
def test_the_smallest_corpora_train(tmp_path, rows):
    (tmp_path / "text").write_text(rows, "utf-8")
    write_rendered_corpus(tmp_path / "text", tmp_path / "lines", 1, None, 0, None)
    hmmrec.train(tmp_path / "lines", tmp_path / "model", config={"copies": 0})
    assert hmmrec.load(tmp_path / "model").recognize(tmp_path / "lines" / "000000.png").text == rows.split()[0]


def test_a_starting_model_refuses_what_it_would_ignore(corpora, model, tmp_path):
    for name, config in {"lm.order": {"lm": {"order": 2}}, "hmm.context": {"hmm": {"context": False}}}.items():
        with pytest.raises(hmmrec.HmmrecError, match=f"settles the option {name}"):
            hmmrec.train(corpora / "dev", tmp_path / "new", start=model, config=config)
    (tmp_path / "latin.tsv").write_text("a\ta.png\tw\tsome words\n")
    with pytest.raises(hmmrec.HmmrecError, match="reads rtl, but the corpus is mostly ltr"):
        hmmrec.train(tmp_path / "latin.tsv", tmp_path / "new", start=model)
