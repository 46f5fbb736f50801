import json
import re
import shutil
import tomllib
from pathlib import Path

import typer

import hmmrec
from hmmrec.cli.main import app
from hmmrec.parallel.options import ClusterOptions, cluster_options
from hmmrec.training.config import Config, config_table
from tests.pages_made import TEXTS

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


def test_the_listed_options_of_clusters_are_the_defaults():
    options = block("scale.md", "toml")
    assert cluster_options(tomllib.loads(options)["cluster"]) == ClusterOptions(system="slurm")
    assert cluster_options(tomllib.loads(options.replace("\n# ", "\n"))["cluster"]).queue == "short"


def test_the_python_examples_run(corpora, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(corpora, tmp_path / "work"))
    shutil.copy("test/000000.png", "line.png")
    exec(block("python.md", "python"), {})
    assert float(capsys.readouterr().out.split()[-1]) < 5
    exec(block("keyword-search.md", "python"), {})
    assert float(capsys.readouterr().out.split()[1]) > 0.9


def test_the_page_on_own_encoders_runs(corpora, small_network, scheduler, run, tmp_path):
    shutil.copytree(corpora, tmp_path, dirs_exist_ok=True)
    (tmp_path / "gru.py").write_text(block("own-networks.md", "python"))
    smaller = "channels = 8\nwidth = 64\nlayers = 1\n[neural]\nepochs = 6\nbatch = 4\nsequence = 'none'\n"
    (tmp_path / "gru.toml").write_text("tune = false\n" + block("own-networks.md", "toml") + smaller)
    *_, decoded = (run(*command.split()[1:]) for command in block("own-networks.md", "sh").splitlines())
    assert json.loads(run("score", "test.tsv", "--json", stdin=decoded.stdout).stdout)["cer"] < 20
    assert run("--plugin", "gru.py", "decode", "model", "test.tsv", "--cluster", scheduler).stdout == decoded.stdout
    assert "--plugin" in run("decode", "model", "test.tsv", status=1).stderr


def commands_of(page):
    blocks = re.findall("```sh\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    return [command.split()[1:] for block in blocks for command in block.splitlines()]


def test_the_archives_tutorial_runs(page, export, call, tmp_path):
    shutil.copytree(export, tmp_path / "test")
    for name in ("new-pages", "edition"):
        (tmp_path / name).mkdir()
    page[0].save(tmp_path / "new-pages" / "one.png")
    (tmp_path / "edition" / "one.txt").write_text(" ".join(TEXTS), "utf-8")
    for command in commands_of("tutorial-archive.md"):
        call(*command)
    assert [line.text for line in hmmrec.read_corpus(tmp_path / "aligned")] == TEXTS
    assert len(hmmrec.read_corpus(tmp_path / "read")) == 6 and (tmp_path / "adapted" / "model.json").exists()


def test_the_researchers_tutorial_runs(corpora, call, tmp_path):
    shutil.copytree(corpora, tmp_path, dirs_exist_ok=True)
    (tmp_path / "train.tsv").write_text(
        "".join((corpora / "train.tsv").read_text("utf-8").splitlines(True)[:30]), "utf-8"
    )
    (tmp_path / "pixels.toml").write_text(block("tutorial-research.md", "toml"))
    printed = "".join(call(*command) for command in commands_of("tutorial-research.md"))
    assert float(re.search(r"CER ([\d.]+)%", printed)[1]) < 25 and (tmp_path / "data" / "test" / "feats.ark").exists()


def test_every_link_leads_somewhere_and_every_command_is_listed():
    for page in (*DOCS.glob("*.md"), DOCS.parent / "README.md"):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            titles = re.findall("^#+ (.*)", (page.parent / name if name else page).read_text("utf-8"), re.MULTILINE)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
            ], page
    assert all(
        f"| `{name} " in (DOCS / "commands.md").read_text("utf-8") for name in typer.main.get_command(app).commands
    )
