import csv
import json
import random
from contextlib import suppress

import kaldi_native_io
import numpy as np
import pytest

import hmmrec
from hmmrec.corpus.reading import read_transcripts
from tests.pages_made import TEXTS


@pytest.mark.parametrize(
    ("target", "form"), [("a.tsv", "tsv"), ("a.csv", "csv"), ("data", "kaldi"), ("gt", "folder"), ("xml", "alto")]
)
def test_a_converted_corpus_has_the_same_lines(target, form, export, call, tmp_path):
    call("convert", export, target, "--format", form)
    before, after = hmmrec.read_corpus(export), hmmrec.read_corpus(tmp_path / target)
    assert [line.text for line in after] == TEXTS
    grey = hmmrec.corpus.images.load_grey
    np.testing.assert_array_equal(grey(before[4].source).pixels, grey(after[4].source).pixels)
    with pytest.raises(hmmrec.HmmrecError, match="--overwrite"):
        call("convert", export, target, "--format", form)


def test_features_go_to_kaldi_and_come_back(corpora, model, call, tmp_path):
    call("convert", corpora / "dev.tsv", "data", "--format", "kaldi", "--model", model)
    loaded, line = hmmrec.load(model).model, hmmrec.read_corpus(corpora / "dev.tsv")[3]
    expected = loaded.front_end.frames(loaded.load(line.path))
    with kaldi_native_io.RandomAccessFloatMatrixReader(f"scp:{tmp_path}/data/feats.scp") as reader:
        stored = reader[line.id].copy()
    np.testing.assert_allclose(stored, expected, atol=1e-4)
    assert (tmp_path / "data" / "spk2utt").read_text().startswith("w0 000000 000003 ")
    for source, text in (("feats.scp", line.text), ("feats.ark", "")):
        call("convert", f"data/{source}", "back.tsv", "--overwrite")
        back = hmmrec.read_corpus(tmp_path / "back.tsv")[3]
        assert (back.id, back.text) == (line.id, text) and (np.load(back.path) == stored).all()


@pytest.mark.parametrize("name", ["images.scp", "feats.scp"])
@pytest.mark.parametrize("entry", ["touch ran |", "| touch ran", "touch ran |:12", "touch ran |[0:1]"])
def test_a_command_in_an_scp_file_is_never_run(name, entry, call, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / name).write_text(f"a {entry}\n")
    with pytest.raises(hmmrec.HmmrecError, match=f"{name}:1: is a command"):
        call("convert", "data", "out.tsv")
    assert not (tmp_path / "ran").exists()


def test_kaldis_paths_start_at_its_recipe_and_missing_rows_are_named(tmp_path):
    for name, content in {
        "data/train/images.scp": "a  data/a b.png\r\n\nb data/b.png",
        "data/train/text": "a x y\nc z",
        "data/a b.png": "",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    a, b, c = hmmrec.read_corpus(tmp_path / "data" / "train")
    assert (
        (a.path, a.text) == (tmp_path / "data" / "a b.png", "x y")
        and "text has no" in b.fault
        and "scp has no" in c.fault
    )


def test_every_row_format_holds_the_same_text(corpora, model, call, tmp_path):
    corpus = corpora / "test.tsv"
    for form in ("tsv", "csv", "ctm", "kaldi"):
        call("decode", model, corpus, "--no-adapt", "--format", form, "-o", f"read.{form}")
    call("convert", "read.ctm", "back.tsv")
    texts = [
        {line.id: line.text for line in read_transcripts(tmp_path / name)}
        for name in ("read.tsv", "read.csv", "read.ctm", "back.tsv")
    ]
    assert all(
        own == dict(row.split(" ", 1) for row in (tmp_path / "read.kaldi").read_text("utf-8").splitlines())
        for own in texts
    )
    call("align", model, corpus, "-o", "words.tsv")
    call("convert", "words.tsv", "words.ctm")
    assert (tmp_path / "words.ctm").read_text("utf-8") == call("align", model, corpus, "--format", "ctm")
    assert hmmrec.score(corpus, tmp_path / "words.ctm").wer == 0


def test_a_formula_stays_text_in_csv(corpora, call, tmp_path):
    texts = ['=SUM(1,2) "a"', "-x", "'=y", "'z"]
    (tmp_path / "a.tsv").write_text(
        "".join(f"{n}\t{corpora}/dev/000000.png\t\t{text}\n" for n, text in enumerate(texts))
    )
    call("convert", "a.tsv", "a.csv")
    assert not any(row[3][0] in "=-" for row in csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "a.csv")] == texts


def test_folded_figures_come_beside_the_strict_ones(call, tmp_path):
    (tmp_path / "truth.tsv").write_text("a\tإلى المدرسةِ ٣\n", "utf-8")
    (tmp_path / "read.tsv").write_text("a\tالي المدرسه 3\n", "utf-8")
    figures = json.loads(call("score", "truth.tsv", "read.tsv", "--rules", "arabic", "--json"))
    assert (figures["wer"], figures["folded"]) == (100, {"wer": 0, "cer": 0})


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("a.ctm", "a 1 0.5 0.2 word 0.9\n"),
        ("a.stm", "a 1 s 0 1e9 <o> A B\n"),
        ("images.scp", "a b.png\n"),
        ("a.csv", 'id,text\na,"b"\n'),
    ],
)
def test_damaged_rows_give_only_our_errors(name, sound, tmp_path):
    chance, read = random.Random(0), 0
    for _ in range(200):
        letters = list(2 * sound)
        for _ in range(chance.randint(1, 4)):
            letters[chance.randrange(len(letters))] = chance.choice(
                ["", " ", "\n", "e", ".", '"', "|", "\0", ":", "/" * 5000]
            )
        (tmp_path / name).write_text("".join(letters))
        with suppress(hmmrec.HmmrecError):
            read += len(read_transcripts(tmp_path if name.endswith("scp") else tmp_path / name))
    assert read


def test_a_faulty_row_is_named_and_notes_are_no_transcripts(corpora, call, tmp_path, caplog):
    image = corpora / "dev" / "000000.png"
    (tmp_path / "a.csv").write_text(
        f"id,path,text,annotation\na,{image},one,faded\nb,{image},one, two,x\nc,absent.png,x,\n"
    )
    call("convert", "a.csv", "b.tsv")
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "b.tsv")] == ["one"] and "skipped 2 of 3" in caplog.text
