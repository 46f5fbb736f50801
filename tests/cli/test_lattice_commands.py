import json
import re
import shutil

import pytest


@pytest.fixture
def lines(corpora, tmp_path):
    shutil.copy(corpora / "test" / "000000.png", tmp_path / "a.png")
    shutil.copy(corpora / "test" / "000002.png", tmp_path / "b.png")
    (tmp_path / "lines.tsv").write_text("../up\ta.png\t\t\nsecond one\tb.png\t\t\n")
    return "lines.tsv"


def rows(result):
    return [row.split("\t") for row in result.stdout.splitlines()]


def test_json_nbest_and_lattices_agree_with_the_plain_text(run, model, lines, tmp_path):
    plain = dict(rows(run("decode", model, lines)))
    options = ("--nbest", 3, "--beam", 40, "--lattice-beam", 40)
    for line in map(
        json.loads, run("decode", model, lines, "--format", "JSON", *options, "--lattices", "slf").stdout.splitlines()
    ):
        assert (
            line["text"]
            == plain[line["id"]]
            == " ".join(word["text"] for word in line["words"])
            == line["nbest"][0]["text"]
        )
        assert all(0.5 < part["confidence"] <= 1 for part in (line, line["words"][0], line["words"][0]["chars"][0]))
        assert all(word["left"] < word["right"] for word in line["words"])
        assert len({other["text"] for other in line["nbest"]}) == 3
    ranked = rows(run("decode", model, lines, *options))
    assert [row[2] for row in ranked] == list("123123") and float(ranked[1][3]) < 0

    assert sorted(path.name for path in (tmp_path / "slf").iterdir()) == ["%2E.%2Fup.slf", "second%20one.slf"]
    slf, best = (tmp_path / "slf" / "second%20one.slf").read_text("utf-8"), {"0": (0, "")}
    arcs, scale = (
        re.findall(r"J=\d+ S=(\d+) E=(\d+) W=(\S+) a=(\S+) l=(\S+)", slf),
        float(re.search(r"lmscale=(\S+)", slf)[1]),
    )
    for start, end, word, visual, lm in arcs:
        way = (best[start][0] + float(visual) + scale * float(lm), f"{best[start][1]} {word}".replace(" !NULL", ""))
        best[end] = max(best.get(end, way), way)
    assert f"N={len(best)} L={len(arcs)}" in slf and best[end][1].strip() == plain["second one"]
    assert "--overwrite" in run("decode", model, lines, "--lattices", "slf", status=1).stderr


def test_rescoring_follows_the_other_model(run, model, lines):
    wide = ("--beam", 40, "--lattice-beam", 40)
    second = rows(run("decode", model, "a.png", "--nbest", 2, *wide))[1][1]
    run("lm", "train", "-o", "lm.arpa", "--unit", "char", "--order", 9, stdin=f"{second}\n" * 10**4)
    assert rows(run("decode", model, "a.png", "--rescore", "lm.arpa", "--rescore-weight", 1, *wide))[0][1] == second
    run("lm", "train", "-o", "latin.arpa", stdin="only latin words")
    assert "another script" in run("decode", model, "a.png", "--rescore", "latin.arpa", status=1).stderr


def test_search(run, model, lines):
    word = dict(rows(run("decode", model, lines)))["second one"].split()[1]
    run("search", "index", model, lines, "-o", "index")
    ((query, name, probability, *box),) = rows(run("search", "query", "index", word, "--limit", 1))
    assert (query, name, len(box)) == (word, "second one", 4) and float(probability) > 0.5
    assert "exists" in run("search", "index", model, lines, "-o", "index", status=1).stderr
