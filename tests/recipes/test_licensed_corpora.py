"""Each recipe on a made-up sample in its corpus's published form."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import hmmrec
from tests.pages_made import SIZE, TEXTS

RECIPES = Path(__file__).parents[2] / "recipes"


@pytest.fixture
def lines(corpora):
    return hmmrec.read_corpus(corpora / "dev")


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content) if isinstance(content, bytes) else content.save(path)


def recipe(name, data, **variables):
    (data / "quick.toml").write_text("copies = 0\ntune = false\n")
    command = [RECIPES / name / "run.sh", "--config", data / "quick.toml", data, data / "work"]
    environment = os.environ | variables | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert result.returncode == 0 and "skipped" not in result.stderr, result.stderr
    return result.stdout


def prepared(name, data, part):
    subprocess.run([sys.executable, RECIPES / name / "prepare.py", data, data / "work"], check=True)
    return hmmrec.read_corpus(data / "work" / part)


def test_ifn_enit(lines, tmp_path):
    for name in "ab":
        for number, line in enumerate(lines):
            label = f"COM: made up\r\nLBL: ZIP:{1000 + number};AW1:{line.text};AW2:aaA|;QUA:YB1;ADD:P1\r\n"
            put(tmp_path / f"set_{name}" / "tru" / f"{name}e07_{number:03}.tru", label.encode("cp1256", "ignore"))
            put(tmp_path / f"set_{name}" / "tif" / f"{name}e07_{number:03}.tif", Image.open(line.path))
    assert "right postcodes: 100.00%" in recipe("ifn-enit", tmp_path, TRAIN="a", TEST="b")


def test_madcat(page, tmp_path):
    zones, tokens = [], []
    for number, ((polygon, _), text) in enumerate(zip(page[1], TEXTS)):
        points = "<polygon>" + "".join(f'<point x="{x:.0f}" y="{y:.0f}"/>' for x, y in polygon) + "</polygon>"
        words = {f"t{number}-{place}": word for place, word in enumerate(text.split())}
        images = "".join(f'<token-image id="{name}">{points}</token-image>' for name in reversed(words))
        zones.append(f'<zone id="z{number}" type="line">{points}{images}</zone>')
        tokens += [f'<token ref_id="{name}"><source>{word}</source></token>' for name, word in words.items()]
    image = f'<image><page width="{SIZE[0]}" height="{SIZE[1]}">{"".join(zones)}</page></image>'
    content = f"<content><section><segment>{''.join(tokens)}</segment></section></content>"
    put(
        tmp_path / "madcat" / "A.1_LDC1.madcat.xml",
        f'<!DOCTYPE madcat SYSTEM "madcat.dtd"><madcat><doc>{image}{content}</doc></madcat>'.encode(),
    )
    put(tmp_path / "images" / "A.1_LDC1.tif", page[0])
    for part in ("train", "dev", "test"):
        put(tmp_path / f"{part}.list", b"A.1_LDC1.madcat.xml z1\nA.1_LDC1\n")
    assert float(re.search(r"with Arabic folding: WER [\d.]+%, CER ([\d.]+)", recipe("madcat", tmp_path))[1]) < 20
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "work" / "test")] == TEXTS


def test_khatt(lines, tmp_path):
    for number, part in enumerate(("Training", "Validate", "Test")):
        put(tmp_path / "Images" / part / f"AHTD3A000{number}_Para1_1.tif", Image.open(lines[number].path))
        put(tmp_path / "Truth" / f"AHTD3A000{number}_Para1_1.txt", f"سطر {number}\r\n".encode("cp1256"))
    (line,) = prepared("khatt-full", tmp_path, "dev.tsv")
    assert (line.writer, line.text, line.path.is_file()) == ("AHTD3A0001", "سطر 1", True)


def test_iam(lines, tmp_path):
    put(tmp_path / "ascii" / "lines.txt", b"# a comment\na01-000u-00 ok 154 19 408 746 1661 89 A|B C|line|.\n")
    put(tmp_path / "ascii" / "forms.txt", b"# a comment\na01-000u 007 2 prt 7 5 52 36\n")
    put(tmp_path / "lines" / "a01" / "a01-000u" / "a01-000u-00.png", Image.open(lines[0].path))
    for name in ("trainset", "validationset1", "testset"):
        put(tmp_path / f"{name}.txt", b"a01-000u-00\r\n")
    (line,) = prepared("iam", tmp_path, "test.tsv")
    assert (line.writer, line.text, line.path.is_file()) == ("007", "A B C line .", True)
