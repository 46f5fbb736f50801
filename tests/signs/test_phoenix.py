import json
import random
import re
import shutil
import subprocess

import pytest

import hmmrec
from hmmrec.corpus.reading import read_inputs, read_transcripts
from hmmrec.evaluation.phoenix import sclite_edits, simplified


@pytest.fixture
def annotations(real_data):
    return real_data / "phoenix-annotations"


def test_glosses_are_simplified_one_by_one():
    text = "__ON__ loc-NORD __PU__ cl-KOMMEN-PLUSPLUS S0NNE HABEN2 ZEIGEN SUEDRAUM RAUM __EPENTHESIS__ A B REGEN REGEN"
    assert simplified(text) == "__ON__ NORD KOMMEN SONNE HABEN ZEIGEN-BILDSCHIRM SUED RAUM A B REGEN REGEN"


def test_the_command_reports_deletions_and_insertions(run, tmp_path):
    (tmp_path / "ref.stm").write_text(";; a comment\na 1 s 0.0 1.79769e+308 NORD REGEN WIND\nb 1 s 0 9 <o,f0> KALT\n")
    printed = run("score", "ref.stm", "--rules", "phoenix", stdin="a\tloc-NORD regen\nb\tKALT IX IX\n").stdout
    assert "WER 75.00%" in printed and "del/ins 25.00/50.00" in printed
    assert json.loads(run("score", "ref.stm", "--json", stdin="a\tloc-NORD regen\nb\tKALT\n").stdout)["wer"] == 75


def test_sclites_costs_may_give_more_edits_than_the_fewest():
    assert sorted(sclite_edits("abcde", "deXYZ")) == ["delete"] * 3 + ["insert"] * 3


@pytest.mark.parametrize("part", ["dev", "test"])
def test_the_annotations_score_as_the_official_references(annotations, part):
    texts = {line.id: line.text for line in hmmrec.read_corpus(annotations / f"{part}.corpus.csv")}
    marked = {name: f"__PU__ loc-{text}-PLUSPLUS" if "ZEIGEN" not in text else text for name, text in texts.items()}
    reference = annotations / f"phoenix2014-groundtruth-{part}.stm"
    assert hmmrec.score(reference, marked, rules="phoenix").wer == 0 < hmmrec.score(reference, marked).wer


@pytest.mark.skipif(not shutil.which("sctk"), reason="Debian's sctk is not installed")
@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
def test_the_counts_are_sclites(annotations, tmp_path, share):
    reference, chance, texts = annotations / "phoenix2014-groundtruth-test.stm", random.Random(0), {}
    for line in (lines := read_transcripts(reference)):
        words = line.text.split()
        changes = (chance.choices(words, k=chance.randrange(3)) if chance.random() < share else [w] for w in words)
        texts[line.id] = " ".join(word for change in changes for word in change)
    for name, side in {"ref": {line.id: line.text for line in lines}, "hyp": texts}.items():
        (tmp_path / name).write_text("".join(f"{text} (s_{n})\n" for n, text in enumerate(side.values())))
    command = "sctk sclite -r ref trn -h hyp trn -i spu_id -o rsum stdout"
    printed = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    counts = [int(count) for count in re.findall(r"\d+", re.search(r"\| Sum .*", printed)[0])]
    ours = hmmrec.score(reference, texts, rules="phoenix").words
    assert [ours.length, ours.substitutions, ours.deletions, ours.insertions] == [counts[1], *counts[3:6]]


def test_the_releases_layout_is_read_as_it_is(tmp_path):
    frames = tmp_path / "features" / "fullFrame-210x260px" / "dev" / "take-0" / "1"
    table = tmp_path / "annotations" / "manual" / "dev.corpus.csv"
    for folder in (frames, table.parent):
        folder.mkdir(parents=True)
    table.write_text("id|folder|signer|annotation\ntake-0|take-0/1/*.png|Signer04|loc-WEST WARM\n")
    (line,) = hmmrec.read_corpus(table)
    assert (line.id, line.path.resolve(), line.writer, line.text) == (
        "take-0",
        frames.resolve(),
        "Signer04",
        "loc-WEST WARM",
    )


def test_a_folder_holds_recordings_or_lines_as_its_transcripts_say(tmp_path):
    for name in ("s1/a.MP4", "s1/a.gt.txt", "s1/b/1.png", "s1/b.gt.txt", "c.npy"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("BOOK")
    assert {(line.id, line.text) for line in hmmrec.read_corpus(tmp_path)} == {
        ("s1/a", "BOOK"),
        ("s1/b", "BOOK"),
        ("c", ""),
    }
    assert [line.id for line in read_inputs([tmp_path])] == ["s1/b/1"]
    assert [line.id for line in read_inputs([tmp_path / "s1" / "b", tmp_path / "c.npy"], True)] == ["b", "c"]
