import json
import shutil

import numpy as np
import pytest

import hmmrec
from hmmrec.model.folder import load_model, save_model


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def edit_array(folder, key, change):
    (path,) = folder.glob("*.npz")
    with np.load(path) as file:
        arrays = dict(file)
    np.savez(path, **arrays | {key: change(arrays[key])})


def flip_a_byte(folder):
    (path,) = folder.glob("*.npz")
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def test_saving_what_was_loaded_gives_the_same_files(model, tmp_path):
    save_model(load_model(model), tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in model.iterdir()
    }


def test_replacing_a_model_leaves_other_files_and_no_old_arrays(copy):
    (copy / "notes.txt").write_text("mine")
    loaded = load_model(copy)
    loaded.pictures[:] = 0
    save_model(loaded, copy)
    assert sorted(path.suffix for path in copy.iterdir()) == [".json", ".npz", ".txt"]
    assert not load_model(copy).pictures.any()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda f: (f / "model.json").unlink(), "not a model"),
        (lambda f: (f / "model.json").write_text("{"), "damaged"),
        (lambda f: (f / "model.json").write_text("[]"), "damaged"),
        (lambda f: next(f.glob("*.npz")).unlink(), "damaged"),
        (lambda f: next(f.glob("*.npz")).write_bytes(b"PK"), "damaged"),
        (flip_a_byte, "damaged"),
        (lambda f: edit(f, version=99), "newer hmmrec"),
        (lambda f: edit(f, arrays="../elsewhere.npz"), "damaged"),
        (lambda f: edit(f, units=[["a", "isolated"]]), "its units"),
        (lambda f: edit(f, search={"beam": "wide"}), "beam must be"),
        (lambda f: edit(f, features={"values": "pixels"}), "its feature options"),
        (lambda f: edit_array(f, "emissions.first", lambda first: first * 2), "its mixtures"),
        (lambda f: edit_array(f, "emissions.variances", lambda values: -values), "its mixtures"),
        (lambda f: edit_array(f, "tree.child", lambda child: child + 10**6), "its topology"),
        (lambda f: edit_array(f, "lm.keys", lambda keys: keys[::-1]), "its n-grams"),
        (lambda f: edit_array(f, "lm.keys", lambda keys: np.array([print], object)), "damaged.*allow_pickle"),
    ],
)
def test_a_damaged_model_is_a_one_line_error(copy, damage, message):
    damage(copy)
    with pytest.raises(hmmrec.HmmrecError, match=message) as caught:
        hmmrec.load(copy)
    assert "\n" not in str(caught.value)
