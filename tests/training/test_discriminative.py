"""MPE and boosted MMI from end to end, on the rendered corpus."""

import logging
import re
from dataclasses import replace

import numpy as np
import pytest

import hmmrec
from hmmrec.emissions.update import UpdateRule
from hmmrec.model.folder import load_model
from hmmrec.training import discriminative

QUICK = {"discriminative": {"rounds": 1, "passes": 2, "max_active": 60}}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def losses(caplog):
    return [float(loss) for loss in re.findall(r"loss: (\S+) a letter", caplog.text)]


def test_mpe_lowers_the_loss_and_jobs_or_a_stop_change_nothing(corpora, model, tmp_path, cer, caplog, monkeypatch):
    def train(name, jobs):
        corpus = corpora / "dev.tsv"
        return hmmrec.train(corpus, tmp_path / name, start=model, criterion="mpe", config=QUICK, jobs=jobs)

    def stop(run, model):
        raise KeyboardInterrupt

    with caplog.at_level(logging.DEBUG, "hmmrec"):
        trained, start = train("whole", 2), load_model(model)
        first, second = losses(caplog)
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(discriminative, "discriminate", stop)
            train("stopped", 1)
        caplog.clear()
        train("stopped", 1)
    assert second < first and cer(trained, corpora / "test.tsv") < 5
    assert "resuming" in caplog.text and "starting model" not in caplog.text
    assert files(tmp_path / "stopped") == files(tmp_path / "whole")
    step = trained.model.visual.emissions.means - start.visual.emissions.means
    assert step.any() and np.allclose(trained.model.adapted.means - start.adapted.means, step, atol=1e-5)
    assert np.array_equal(trained.model.language.ngrams.keys, start.language.ngrams.keys)


def test_passes_that_harm_dev_are_dropped(corpora, model, tmp_path, monkeypatch):
    wrong = load_model(model).visual.emissions.means[::-1].copy()
    monkeypatch.setattr(UpdateRule, "discriminate", lambda rule, old, *_: replace(old, means=wrong))
    corpus = corpora / "dev.tsv"
    trained = hmmrec.train(corpus, tmp_path, dev=corpus, start=model, criterion="mpe", config=QUICK).model
    assert np.array_equal(trained.visual.emissions.means, load_model(model).visual.emissions.means)
    assert "criterion" not in trained.training and "tuned on" in trained.training


def test_bmmi_goes_on_from_a_bernoulli_model_of_its_own(corpora, tmp_path, caplog):
    config = QUICK | {"copies": 0, "hmm": {"components": 500}}
    with caplog.at_level(logging.DEBUG, "hmmrec"):
        trained = hmmrec.train(corpora / "dev.tsv", tmp_path, kind="bernoulli", criterion="bmmi", config=config)
    first, second = losses(caplog)
    assert second < first and trained.model.training["criterion"] == "bmmi, to round 1"


def test_the_command_learns_new_letters_and_skips_bad_lines(corpora, model, tmp_path, run):
    rows = [f"{line.id}\t{line.path}\t\t{line.text}\n" for line in hmmrec.read_corpus(corpora / "dev.tsv")[:4]]
    (tmp_path / "new.tsv").write_text("".join(rows).replace("ب", "پ") + "lost\tlost.png\t\tكلمة\n", "utf-8")
    result = run("train", "new.tsv", "new", "--from", model, "--criterion", "mpe")
    assert "skipped lost" in result.stderr
    trained = load_model(tmp_path / "new")
    assert "پ" in trained.inventory.letters and trained.training["criterion"].startswith("mpe")
