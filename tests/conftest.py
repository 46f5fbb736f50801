"""A small rendered corpus and a model trained on it, shared by the tests that need the whole system."""

import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest

import hmmrec
from hmmrec.cli.main import app
from hmmrec.corpus.synthesis import write_rendered_corpus
from tests.pages_made import made_page, page_xml

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as the command does
ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def quick():
    return {"copies": 1, "hmm": {"components": 1500}}


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """Folders and TSV files of rendered Arabic; the TSVs name made-up writers."""
    folder = tmp_path_factory.mktemp("corpora")
    for seed, (part, copies) in enumerate({"train": 2, "dev": 1, "test": 2}.items()):
        write_rendered_corpus(ROOT / "recipes" / "demo" / f"{part}.txt", folder / part, copies, None, seed, None)
        lines = hmmrec.read_corpus(folder / part)
        rows = (f"{line.id}\t{part}/{line.path.name}\tw{n % 3}\t{line.text}\n" for n, line in enumerate(lines))
        (folder / f"{part}.tsv").write_text("".join(rows), "utf-8")
    return folder


@pytest.fixture(scope="session")
def model(corpora, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    hmmrec.train(corpora / "train.tsv", folder, config=quick | {"tune": False}, jobs=2)
    return folder


@pytest.fixture(scope="session")
def cer():
    def measure(recognizer, corpus, **options):
        lines = hmmrec.read_corpus(corpus)
        readings = recognizer.recognize_corpus(lines, **options)
        return hmmrec.score(corpus, {line.id: reading.text for line, reading in zip(lines, readings)}).cer

    return measure


@pytest.fixture
def run(tmp_path):
    """Runs the program in an empty folder, in the C locale, and checks its exit status."""

    def call(*arguments, status=0, stdin=""):
        command = [sys.executable, "-m", "hmmrec", *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(ROOT), "LC_ALL": "C"}
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, env=environment
        )
        assert "Traceback" not in result.stderr and result.returncode == status, result.stderr
        return result

    return call


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("HMMREC_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "saintgall").is_dir():
        pytest.skip("the real corpora are absent; set HMMREC_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def small_network():
    pytest.importorskip("torch", reason="neural models need the extra `neural`")
    return {
        "network": {"channels": 8, "width": 64, "layers": 1, "bottleneck": 48},
        "neural": {"epochs": 10, "batch": 4},
    }


@pytest.fixture(scope="session")
def hybrid(corpora, model, small_network, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "hybrid"
    hmmrec.train(
        corpora / "train.tsv", folder, dev=corpora / "dev.tsv", start=model, kind="hybrid", config=small_network, jobs=1
    )
    return folder


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """The address of a running scheduler, whose two workers have a working folder of their own."""
    distributed = pytest.importorskip("distributed", reason="clusters need the extra `cluster`")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1, "memory_limit": 0}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            client.run(os.chdir, tmp_path_factory.mktemp("workers"))
        yield cluster.scheduler_address


@pytest.fixture(scope="session")
def page():
    return made_page()


@pytest.fixture
def export(page, tmp_path):
    """A folder as Transkribus exports it."""
    (folder := tmp_path / "export" / "page").mkdir(parents=True)
    page[0].save(folder.parent / "scan.png")
    (folder / "scan.xml").write_text(page_xml(page[1]), "utf-8")
    return folder.parent


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    """Like `run`, but in this process, which spares the start-up. Returns standard output."""

    def command(*arguments):
        monkeypatch.chdir(tmp_path)
        capsys.readouterr()
        app(list(map(str, arguments)), standalone_mode=False)
        return capsys.readouterr().out

    log = logging.getLogger("hmmrec")
    monkeypatch.setattr(log, "handlers", [])
    yield command
    log.setLevel(logging.NOTSET)
