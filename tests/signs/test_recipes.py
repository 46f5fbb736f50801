import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import hmmrec
from hmmrec.training.config import Config, config_table
from hmmrec.training.inheritance import options_for

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["sign-language.md", "video.md"])
def test_the_listed_options_are_the_defaults(page):
    listed = tomllib.loads(re.search("```toml\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1])
    assert options_for(None, listed, False, True) == options_for(None, {}, False, True)


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/*/*.toml")), ids=lambda path: path.parent.name)
def test_the_recipes_options_are_sound(path):
    assert Config().updated(config_table(path)) != Config()


def test_the_phoenix_recipe_runs_on_its_annotations_with_stand_in_frames(real_data, small_network, tmp_path):
    source, data = real_data / "phoenix-annotations", tmp_path / "release"
    (data / "annotations" / "manual").mkdir(parents=True)
    shutil.copytree(source, data / "evaluation", copy_function=shutil.copyfile)
    for part, count in {"train": 30, "dev": 5, "test": 5}.items():
        table = data / "annotations" / "manual" / f"{part}.corpus.csv"
        table.write_text("".join((source / table.name).read_text().splitlines(True)[: 1 + count]))
        (data / "features" / "fullFrame-210x260px" / part).mkdir(parents=True)
        for line in hmmrec.read_corpus(table):
            line.path.mkdir(parents=True)
            for number, gloss in enumerate(np.repeat(line.text.split(), 8)):
                colours = np.random.default_rng(list(gloss.encode())).integers(0, 256, (3, 3, 3), np.uint8)
                Image.fromarray(colours).resize((21, 26)).save(line.path / f"take.avi_pid0_fn{number:06}-0.png")
    small = "copies = 0\n[video]\nsize = 16\nwidth = 4\nrounds = 0\n[seq2seq]\nwidth = 16\n[neural]\nepochs = 1\n"
    (tmp_path / "small.toml").write_text(small)
    command = [ROOT / "recipes" / "phoenix" / "run.sh", "--config", tmp_path / "small.toml", data, tmp_path / "work"]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert result.returncode == 0 and "skipped" not in result.stderr, result.stderr
    assert "in 6504 words" in result.stdout and "629 lines, 624 with no hypothesis" in result.stdout
    assert float(re.search(r"WER ([\d.]+)%", result.stdout)[1]) < 100
