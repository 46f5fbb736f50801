import re
import shutil
import tomllib
from pathlib import Path

from hmmrec.training.config import Config

DOCS = Path(__file__).parent.parent / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_listed_options_are_the_defaults():
    options = block("training.md", "toml")
    assert Config().updated(tomllib.loads(options)) == Config()
    assert Config().updated(tomllib.loads(options.replace("\n# ", "\n"))).hmm.leaves == 1500


def test_the_python_examples_run(corpora, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(corpora, tmp_path / "work"))
    shutil.copy("test/000000.png", "line.png")
    exec(block("python.md", "python"), {})
    assert float(capsys.readouterr().out.split()[-1]) < 5
    exec(block("keyword-search.md", "python"), {})
    assert float(capsys.readouterr().out.split()[1]) > 0.9
