import gzip
import json
import subprocess
import sys

from PIL import Image


def test_train_decode_score_align(run, corpora, tmp_path):
    (tmp_path / "c.toml").write_text("copies = 1\n[search]\nlm_scale = 9\n")
    trained = run("train", corpora / "train", "model", "--dev", corpora / "dev", "--config", "c.toml", "--jobs", 2)
    assert not trained.stdout and "stage 1" in trained.stderr
    assert "lm_scale 9," in run("info", "model").stdout

    decoded = run("decode", "model", corpora / "test.tsv").stdout
    assert [row.split("\t")[0] for row in decoded.splitlines()] == [f"{n:06}" for n in range(20)]
    scores = json.loads(run("score", corpora / "test.tsv", "--json", stdin=decoded).stdout)
    assert scores["cer"] < 5 and scores["wer"] < 20 and scores["lines"] == 20

    text = (corpora / "test" / "000000.gt.txt").read_text("utf-8")
    for level, tokens in (("word", text.split()), ("char", list("".join(text.split())))):
        rows = [
            row.split("\t") for row in run("align", "model", corpora / "test.tsv", "--level", level).stdout.splitlines()
        ]
        assert [row[1] for row in rows if row[0] == "000000"] == tokens
        assert all(int(row[2]) < int(row[3]) and int(row[4]) < int(row[5]) for row in rows)


def test_some_bad_lines_exit_zero_and_only_bad_lines_do_not(run, model, corpora):
    some = run("decode", model, corpora / "test" / "000001.png", "absent.png")
    assert some.stdout.startswith("000001\t") and "skipped absent" in some.stderr and "skipped 1 of 2" in some.stderr
    assert len(run("decode", model, "absent.png", status=1).stderr.splitlines()) == 1
    assert len(run("decode", "nowhere", corpora / "test", status=1).stderr.splitlines()) == 1


def test_nothing_aligned_is_an_error_and_writes_no_file(run, model, corpora, tmp_path):
    (tmp_path / "c.tsv").write_text(
        "".join(f"{n}\t{corpora}/test/000000.png\tw\t{'كلمة ' * 99}\n" for n in (1, 2)), "utf-8"
    )
    assert "none of the 2 lines could be aligned" in run("align", model, "c.tsv", "-o", "out", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["c.tsv"]


def test_an_output_file_is_replaced_only_when_asked(run, model, corpora, tmp_path):
    (out := tmp_path / "out.tsv").write_text("mine")
    assert "--overwrite" in run("decode", model, corpora / "dev", "-o", out, status=1).stderr
    assert out.read_text() == "mine"
    run("decode", model, corpora / "dev", "-o", out, "--overwrite")
    assert len(out.read_text("utf-8").splitlines()) == 10


def test_the_models_lm_as_arpa_decodes_alike(run, model, corpora, tmp_path):
    run("info", model, "--lm", "-o", "lm.arpa.gz")
    assert gzip.decompress((tmp_path / "lm.arpa.gz").read_bytes()).startswith(b"\\data\\")
    assert (
        run("decode", model, corpora / "dev", "--lm", "lm.arpa.gz").stdout
        == run("decode", model, corpora / "dev").stdout
    )


def test_word_lms(run, model, corpora):
    text = "".join(path.read_text("utf-8") for path in (corpora / "dev").glob("*.txt"))
    run("lm", "train", "-o", "words.arpa", "--order", 2, stdin=text)
    assert "10 sentences" in (scored := run("lm", "score", "words.arpa", stdin=text).stdout) and " 0 unknown" in scored
    decoded = run("decode", model, corpora / "dev", "--lm", "words.arpa").stdout
    assert "CER 0.00%" in run("score", corpora / "dev", stdin=decoded).stdout

    run("lm", "train", "-o", "english.arpa", stdin="these are not arabic words")
    assert "another script" in run("decode", model, corpora / "dev", "--lm", "english.arpa", status=1).stderr


def test_score_names_a_missing_hypothesis(run, tmp_path):
    (tmp_path / "ref").write_text("a\tone\nb\tsix\n")
    result = run("score", "ref", stdin="a\tone.\n")
    assert "b has no hypothesis" in result.stderr and "CER 66.67%" in result.stdout
    assert "CER 50.00%" in run("score", "ref", "--ignore", ".", stdin="a\tone.\n").stdout
    assert not run("score", "ref", status=1).stdout


def test_info(run, model, corpora, tmp_path):
    assert "right to left" in run("info", model).stdout
    assert "is the unit before" in run("info", model, "--tree").stdout
    run("info", model, "--draw-units", "-o", "units.png")
    run("info", model, "--draw-line", corpora / "test" / "000000.png", "-o", "line.png")
    for name in ("units.png", "line.png"):
        with Image.open(tmp_path / name) as picture:
            assert picture.height > 300 and picture.convert("L").getextrema()[0] < 50


def test_synth_needs_a_new_folder(run, tmp_path):
    (tmp_path / "text").write_text("one line\n\nand another\n")
    run("synth", "text", "-o", "lines", "--copies", 2)
    assert len(list((tmp_path / "lines").glob("*.png"))) == 4
    assert "not empty" in run("synth", "text", "-o", "lines", status=1).stderr


def test_help_needs_no_numerical_library():
    code = "import sys, hmmrec.cli.main; sys.exit(len({'numpy', 'numba', 'PIL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_training_and_reading_load_no_extra_until_it_is_used():
    extras = "{'torch', 'av', 'distributed', 'safetensors'}"
    code = f"import sys; from hmmrec import load, train; sys.exit(len({extras} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_outside_text_may_come_from_a_pipe(run, corpora, tmp_path):
    (tmp_path / "c.toml").write_text("copies = 0\n[lm]\nunit = 'word'\n")
    run("train", corpora / "test", "model", "--config", "c.toml", "--text", "-", stdin="<s> قلم جديد </s>\n")
    arpa = run("info", "model", "--lm").stdout
    assert "<s> قلم جديد" in arpa and "\\<s>" not in arpa
