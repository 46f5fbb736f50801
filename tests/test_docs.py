import json
import re
import shutil
import tomllib
from pathlib import Path

from hmmrec.training.config import Config, config_table

DOCS = Path(__file__).parent.parent / "docs"


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_listed_options_are_the_defaults():
    options = block("training.md", "toml")
    assert Config().updated(tomllib.loads(options)) == Config()
    assert Config().updated(tomllib.loads(options.replace("\n# ", "\n"))).hmm.leaves == 1500


def test_the_listed_options_of_networks_are_the_defaults():
    assert Config().updated(tomllib.loads(block("neural-models.md", "toml"))) == Config()
    assert Config().updated(config_table(DOCS.parent / "recipes" / "large-network.toml")).network.width == 512


def test_the_python_examples_run(corpora, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(corpora, tmp_path / "work"))
    shutil.copy("test/000000.png", "line.png")
    exec(block("python.md", "python"), {})
    assert float(capsys.readouterr().out.split()[-1]) < 5
    exec(block("keyword-search.md", "python"), {})
    assert float(capsys.readouterr().out.split()[1]) > 0.9


def test_the_page_on_own_encoders_runs(corpora, small_network, run, tmp_path):
    shutil.copytree(corpora, tmp_path, dirs_exist_ok=True)
    (tmp_path / "gru.py").write_text(block("own-networks.md", "python"))
    smaller = "channels = 8\nwidth = 64\nlayers = 1\n[neural]\nepochs = 6\nbatch = 4\nsequence = 'none'\n"
    (tmp_path / "gru.toml").write_text("tune = false\n" + block("own-networks.md", "toml") + smaller)
    *_, decoded = (run(*command.split()[1:]) for command in block("own-networks.md", "sh").splitlines())
    assert json.loads(run("score", "test.tsv", "--json", stdin=decoded.stdout).stdout)["cer"] < 20
    assert "--plugin" in run("decode", "model", "test.tsv", status=1).stderr
