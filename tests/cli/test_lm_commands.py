import json
import shutil
import subprocess
import sys

import pytest

from hmmrec import HmmrecError
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.binary import BinaryModel
from tests.lm.helpers import assert_sums_to_one, sentences


def lines(seed, count=200, words=40):
    return "".join(f"{' '.join(sentence)}\n" for sentence in sentences(seed, count, words))


def scored(run, model, text):
    return json.loads(run("lm", "score", model, "--json", stdin=text).stdout)


def test_train_mix_prune_and_score(run, tmp_path):
    (tmp_path / "dev").write_text(dev := lines(0, 30) + "other words\n" * 10)
    run("lm", "train", "-o", "a.arpa.gz", stdin=lines(1))
    run("lm", "train", "-o", "b.arpa", "--order", 2, stdin="other words\nw0 w1\n")
    assert "weight 0.7" in run("lm", "mix", "a.arpa.gz", "b.arpa", "--dev", "dev", "-o", "fitted.arpa").stderr
    assert "weight 0.1000" in run("lm", "mix", "a.arpa.gz", "b.arpa", "--weights", "1,9", "-o", "given.arpa").stderr
    assert scored(run, "fitted.arpa", dev)["by_word"] < scored(run, "given.arpa", dev)["by_word"]
    run("lm", "prune", "fitted.arpa", "--size", 100, "-o", "small.arpa")
    small = read_arpa(tmp_path / "small.arpa")
    assert 90 < len(small.keys) <= 101
    assert_sums_to_one(small)
    assert "1 unknown (50.00%), not charged" in run("lm", "score", "small.arpa", stdin="w0 new").stdout


def test_a_lexicon_sets_the_tokens_and_split_text_keeps_its_own(run, tmp_path):
    (tmp_path / "lexicon").write_text("و+\t5\nكتب\t3\n+ها\t2\nقلم\t1\n", "utf-8")
    split = "و+ كتب +ها\nف+ باب\n"
    result = run("lm", "train", "--lexicon", "lexicon", "-o", "lexicon.arpa", stdin=split)
    assert "1 of 2 words (50.00%)" in result.stderr
    assert read_arpa(tmp_path / "lexicon.arpa").tokens[3:] == ("و+", "كتب", "+ها", "قلم")
    run("lm", "train", "-o", "kept.arpa", stdin=split)
    assert read_arpa(tmp_path / "kept.arpa").tokens[3:] == ("و+", "كتب", "+ها", "ف+", "باب")
    found = scored(run, "kept.arpa", split)
    assert found == scored(run, "kept.arpa", "وكتبها\nفباب\n") and (found["tokens"], found["words"]) == (5, 2)
    assert "\t+" not in run("lm", "train", "--unit", "char", stdin=split).stdout
    assert "spell none" in run("lm", "train", "--lexicon", "lexicon", stdin="latin", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mix a a", "either --dev or --weights"),
        ("mix a a --weights 1,2,3", "needs 2 numbers"),
        ("prune a", "--threshold or --size"),
        ("train", "no text"),
    ],
)
def test_mistakes_are_named_and_leave_no_file(arguments, message, run, tmp_path):
    assert message in run("lm", *arguments.split(), "-o", "out", status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("structure", ["probing", "trie"])
def test_a_binary_model_scores_as_its_arpa_file(structure, run, tmp_path):
    pytest.importorskip("kenlm", reason="recipes/install_kenlm.sh has not been run")
    if not shutil.which("build_binary"):
        pytest.skip("KenLM's build_binary is not on PATH")
    run("lm", "train", "-o", "lm.arpa", stdin=lines(2))
    subprocess.run(["build_binary", structure, "lm.arpa", "lm.bin"], cwd=tmp_path, check=True, capture_output=True)
    text = lines(3, 30, 60)
    assert scored(run, "lm.bin", text) == pytest.approx(scored(run, "lm.arpa", text), rel=1e-5)
    assert "binary KenLM model" in run("lm", "prune", "lm.bin", "--size", 99, status=1).stderr


def test_a_binary_model_asks_for_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", None)
    with pytest.raises(HmmrecError, match="recipes/install_kenlm"):
        BinaryModel(tmp_path / "lm.bin")
