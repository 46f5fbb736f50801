import json
import logging
import shutil
import subprocess
import sys

import numpy as np
import pytest

import hmmrec
from hmmrec.corpus.synthesis import write_rendered_corpus
from hmmrec.model.folder import load_model, save_model
from hmmrec.training.course.progress import Progress


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.fixture(scope="module")
def tandem(corpora, hybrid, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "tandem"
    hmmrec.train(corpora / "train.tsv", folder, start=hybrid, kind="tandem", config=quick | {"tune": False})
    return folder


@pytest.fixture(params=["hybrid", "tandem"])
def neural(request):
    return request.getfixturevalue(request.param)


def test_it_reads_aligns_and_takes_a_lexicon(neural, model, corpora, cer, tmp_path):
    recognizer, line = hmmrec.load(neural), hmmrec.read_corpus(corpora / "test.tsv")[0]
    assert recognizer.model.kind == neural.name and cer(recognizer, corpora / "test.tsv") < 8
    ours, gaussian = (hmmrec.load(folder).align(line.path, line.text).words for folder in (neural, model))
    assert max(abs(a.left - b.left) + abs(a.right - b.right) for a, b in zip(ours, gaussian, strict=True)) < 20
    reading = recognizer.recognize(line.path, "lattice")
    assert reading.lattice.nbest(3)[0].text == reading.text and 0.5 < reading.confidence <= 1
    (tmp_path / "words").write_text("\n".join(line.text.split()), "utf-8")
    assert hmmrec.load(neural, lexicon=tmp_path / "words").recognize(line.path).text == line.text


def test_it_learns_a_new_letter(neural, cer, tmp_path):
    sentences = ["گتب الطالب الدرس", "قرأت گتابا جديدا", "في المگتبة گتب گثيرة", "شگر الضيف صاحب البيت", "گل يوم"]
    (tmp_path / "text.txt").write_text("\n".join(sentences), "utf-8")
    for seed, name in enumerate(("few", "others")):
        write_rendered_corpus(tmp_path / "text.txt", tmp_path / name, 2, None, seed, None)
    hmmrec.train(tmp_path / "few", tmp_path / "adapted", start=neural)
    assert cer(hmmrec.load(neural), tmp_path / "others") > 6
    assert cer(hmmrec.load(tmp_path / "adapted"), tmp_path / "others") < 3
    with pytest.raises(hmmrec.HmmrecError, match="settles the option network"):
        hmmrec.train(tmp_path / "few", tmp_path / "other", start=neural, config={"network": {"width": 8}})


def test_mpe_goes_on_from_it(neural, corpora, cer, tmp_path):
    config = {"discriminative": {"rounds": 1, "passes": 1}, "neural": {"epochs": 1}}
    trained = hmmrec.train(corpora / "train.tsv", tmp_path, start=neural, criterion="mpe", config=config)
    assert "mpe" in trained.model.training["criterion"] and cer(trained, corpora / "test.tsv") < 8


def test_a_tandem_keeps_the_network_that_it_starts_from(hybrid, tandem):
    before, after = (load_model(folder).network.weights for folder in (hybrid, tandem))
    assert all((before[name] == after[name]).all() for name in before)


def test_a_tandem_trains_all_that_it_needs(corpora, small_network, cer, tmp_path):
    network = {"encoder": "mlp", "front": "windows", "width": 64, "layers": 1}
    config = {
        "network": network,
        "neural": {"epochs": 5, "batch": 4, "tandem": "posteriors", "sequence": "none"},
        "copies": 0,
    }
    assert cer(hmmrec.train(corpora / "train", tmp_path, kind="tandem", config=config), corpora / "test") < 15


def test_a_gaussian_model_starts_from_a_hybrids_alignments(corpora, hybrid, quick, cer, tmp_path):
    trained = hmmrec.train(corpora / "train", tmp_path, start=hybrid, kind="gaussian", config=quick | {"tune": False})
    assert trained.model.network is None and cer(trained, corpora / "test") < 10


def test_a_stopped_course_resumes_to_the_same_model(corpora, small_network, tmp_path, monkeypatch, caplog):
    options = {"kind": "hybrid", "config": small_network | {"neural": {"epochs": 2, "batch": 1}}, "jobs": 1}
    hmmrec.train(corpora / "train", tmp_path / "whole", **options)
    save = Progress.save

    def stop(progress, path):
        save(progress, path)
        if progress.rounds == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Progress, "save", stop)
        hmmrec.train(corpora / "train", tmp_path / "stopped", **options)
    with caplog.at_level(logging.INFO, "hmmrec"):
        hmmrec.train(corpora / "train", tmp_path / "stopped", **options)
    assert "from round 3" in caplog.text and files(tmp_path / "stopped") == files(tmp_path / "whole")


def test_alpha_is_tuned_unless_it_is_set(corpora, hybrid, tmp_path):
    save_model(load_model(hybrid).with_alpha(2.0), tmp_path / "start")
    options = {"start": tmp_path / "start", "dev": corpora / "test"}
    for name, neural in {"tuned": {}, "set": {"alpha": 1.9}}.items():
        trained = hmmrec.train(corpora / "dev", tmp_path / name, config={"neural": {"epochs": 1} | neural}, **options)
        assert (trained.model.visual.emissions.alpha < 1.85) == (name == "tuned")


def test_self_training_uses_readings_and_never_the_text_column(corpora, hybrid, cer, tmp_path):
    rows = (f"{line.id}\t{line.path}\t\tQQQ\n" for line in hmmrec.read_corpus(corpora / "test"))
    (tmp_path / "unread.tsv").write_text("".join(rows) + "lost\tabsent.png\t\t\n")
    config = {"neural": {"epochs": 2, "confidence": 0.5}}
    trained = hmmrec.train(
        corpora / "train", tmp_path / "m", start=hybrid, untranscribed=tmp_path / "unread.tsv", config=config
    )
    assert "model-labelled" in trained.model.training["self-trained"] and "Q" not in trained.model.inventory.letters
    assert cer(trained, corpora / "test") < 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"network": {"encoder": "lstm"}}}, "no encoder 'lstm', only mlp, blstm"),
        ({"config": {"neural": {"device": "gpu9"}}}, "cannot use the device 'gpu9'"),
        ({"config": {"network": {"step": 3}}}, "step must be a multiple of stride"),
        ({"kind": "tandem", "untranscribed": "more"}, "only a hybrid"),
    ],
)
def test_faults_show_before_training_starts(corpora, small_network, tmp_path, options, message):
    with pytest.raises(hmmrec.HmmrecError, match=message):
        hmmrec.train(corpora / "dev", tmp_path / "model", **{"kind": "hybrid"} | options)


def flip_a_weight(folder):
    (path,) = folder.glob("*.safetensors")
    path.write_bytes(path.read_bytes()[:-1] + b"\x01")


def edit_network(folder, **changes):
    description = json.loads((folder / "model.json").read_bytes())
    description["network"] |= changes
    (folder / "model.json").write_text(json.dumps(description))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (flip_a_weight, "weights have changed"),
        (lambda f: next(f.glob("*.safetensors")).unlink(), "damaged"),
        (lambda f: next(f.glob("*.safetensors")).write_bytes(b"junk"), "damaged"),
        (lambda f: edit_network(f, width=32), "do not fit the encoder"),
        (lambda f: edit_network(f, output="bottleneck"), "its priors"),
        (lambda f: edit_network(f, encoder="os.system"), "no encoder 'os.system'"),
    ],
)
def test_a_damaged_network_is_a_one_line_error(hybrid, tmp_path, damage, message):
    damage(shutil.copytree(hybrid, tmp_path / "copy"))
    with pytest.raises(hmmrec.HmmrecError, match=message) as caught:
        hmmrec.load(tmp_path / "copy")
    assert "\n" not in str(caught.value)


def test_info_describes_and_draws_it(neural, corpora, run, tmp_path):
    assert "blstm" in run("info", neural).stdout
    run("info", neural, "--draw-line", corpora / "test" / "000000.png", "-o", "line.png")
    assert (tmp_path / "line.png").exists() and np.any(load_model(neural).pictures)


def test_classical_work_never_imports_torch(corpora, tmp_path):
    code = f"""import sys, hmmrec, hmmrec.cli.main
hmmrec.train({str(corpora / "dev")!r}, {str(tmp_path)!r}, config={{"copies": 0}})
hmmrec.load({str(tmp_path)!r}).recognize({str(corpora / "dev" / "000000.png")!r})
print("torch" in sys.modules)"""
    assert python(code).stdout == "False\n"


def test_without_torch_a_neural_model_says_what_to_install(hybrid):
    result = python(f"import sys, hmmrec; sys.modules['torch'] = None; hmmrec.load({str(hybrid)!r})")
    assert "HmmrecError" in result.stderr and "pip install '.[neural]'" in result.stderr
