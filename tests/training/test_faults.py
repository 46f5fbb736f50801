import errno
import logging
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import hmmrec
from hmmrec import spool
from hmmrec.errors import ClusterError
from hmmrec.features.store import Shard
from hmmrec.model import folder as model_folder
from hmmrec.training import em, journal, stages

CONFIG = {"copies": 1, "tune": False, "hmm": {"components": 400}}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def train(corpora):
    return lambda folder: hmmrec.train(corpora / "test.tsv", folder, config=CONFIG, jobs=1)


@pytest.fixture(scope="module")
def undisturbed(train, tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("undisturbed"))
    return folder


def counting(monkeypatch, owner, name, fail_at=0, error=KeyboardInterrupt):
    """The calls of a function, one of which may fail."""
    calls, original = [], getattr(owner, name)

    def counted(*arguments):
        calls.append(name)
        if len(calls) == fail_at:
            raise error
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def test_a_stop_within_a_stage_loses_one_pass_at_most(train, undisturbed, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "_WORTH_KEEPING", 0)
    with monkeypatch.context() as patch:
        whole = counting(patch, em, "gather")
        train(tmp_path / "whole")
    for stop in (5, len(whole) // 2, len(whole) - 3):
        with monkeypatch.context() as patch:
            calls = counting(patch, em, "gather", stop)
            with pytest.raises(KeyboardInterrupt):
                train(tmp_path / str(stop))
            train(tmp_path / str(stop))
        assert len(calls) <= len(whole) + 2 and files(tmp_path / str(stop)) == files(undisturbed)


def test_a_lost_cluster_keeps_the_work_of_the_first_stage(train, undisturbed, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ClusterError):
        counting(patch, em, "gather", 1, ClusterError("the scheduler is gone"))
        train(tmp_path)
    assert list(tmp_path.rglob("frames.npy"))
    train(tmp_path)
    assert files(tmp_path) == files(undisturbed)


def test_an_edited_scheme_file_starts_afresh(corpora, tmp_path, monkeypatch, caplog):
    def stop(run, model):
        raise KeyboardInterrupt

    monkeypatch.setattr(stages, "flat_start", stop)
    config = {"lm": {"vocabulary": {"scheme": str(tmp_path / "scheme.txt")}}}
    for scheme in ("D1", "D3"):
        shutil.copy(Path(hmmrec.__file__).parent / "lexicon" / "schemes" / f"{scheme}.txt", tmp_path / "scheme.txt")
        with pytest.raises(KeyboardInterrupt), caplog.at_level(logging.INFO, "hmmrec"):
            hmmrec.train(corpora / "dev", tmp_path / "model", config=config)
    assert "starting afresh" in caplog.text


def test_a_command_that_is_told_to_end_leaves_no_file(tmp_path):
    command = [sys.executable, "-m", "hmmrec", "lexicon", "join", "-o", tmp_path / "joined.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        while child.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.01)
        child.terminate()
        assert child.wait() == 128 + signal.SIGTERM and not any(tmp_path.iterdir())


def test_a_killed_trainer_resumes(corpora, train, undisturbed, tmp_path, caplog):
    code = f"import hmmrec, logging, sys; logging.basicConfig(level=20); hmmrec.train(*sys.argv[1:], config={CONFIG})"
    command = [sys.executable, "-c", code, corpora / "test.tsv", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as child:
        assert any(b"stage 3 of" in line for line in child.stderr)
        child.kill()
    with caplog.at_level(logging.INFO, "hmmrec"):
        train(tmp_path)
    assert child.returncode == -signal.SIGKILL and "resuming after stage" in caplog.text
    assert files(tmp_path) == files(undisturbed)


def test_a_resumed_run_reads_its_piped_text_again(corpora, model, tmp_path):
    config = {"copies": 0, "tune": False, "lm": {"unit": "word"}}
    code = f"import hmmrec, sys; hmmrec.train(*sys.argv[1:3], start=sys.argv[3], text='-', config={config})"
    stop = "import os, hmmrec.training.stages as stages; stages.pictures = lambda *_: os._exit(9); "
    for prefix, word, status in ((stop, "قمقم", 9), ("", "سمسم", 0)):
        command = [sys.executable, "-c", prefix + code, corpora / "dev.tsv", tmp_path, model]
        assert subprocess.run(command, input=f"في {word}\n".encode() * 5).returncode == status
    assert hmmrec.load(tmp_path).model.language.ngrams.numbers.keys() & {"قمقم", "سمسم"} == {"سمسم"}


@pytest.mark.parametrize("when", ["features", "the model"])
def test_a_full_disk_leaves_the_last_model(when, train, model, undisturbed, tmp_path, monkeypatch):
    folder, full = shutil.copytree(model, tmp_path / "model"), OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    original = model_folder.replacing

    def replacing(path):
        if path == folder / model_folder.DESCRIPTION:
            raise full
        return original(path)

    with monkeypatch.context() as patch, pytest.raises(hmmrec.HmmrecError, match=r"No space left.*unharmed"):
        if when == "features":
            counting(patch, Shard, "write", 9, full)
        else:
            patch.setattr(model_folder, "replacing", replacing)
        train(folder)
    assert files(model).items() <= files(folder).items() and hmmrec.load(folder)
    train(folder)
    assert files(folder) == files(undisturbed)


def test_a_second_run_is_refused_and_the_first_goes_on(train, undisturbed, tmp_path, monkeypatch):
    original, refusals = stages.full_model, []

    def second():
        with pytest.raises(hmmrec.HmmrecError, match="another hmmrec is training") as refusal:
            train(tmp_path)
        refusals.append(refusal)

    def disturbed(run, model):
        (thread := threading.Thread(target=second)).start()
        thread.join()
        return original(run, model)

    monkeypatch.setattr(stages, "full_model", disturbed)
    train(tmp_path)
    assert refusals and files(tmp_path) == files(undisturbed)


def test_a_corpus_on_disk_gives_the_same_model_and_readings(corpora, train, undisturbed, call, tmp_path, monkeypatch):
    wanted = call("decode", undisturbed, corpora / "test.tsv")
    monkeypatch.setattr(spool, "_ITEMS_IN_MEMORY", 2)
    monkeypatch.setattr(spool, "_ITEMS_WAITING", 1)
    train(tmp_path / "model")
    assert files(tmp_path / "model") == files(undisturbed)
    assert call("decode", undisturbed, corpora / "test.tsv") == wanted
