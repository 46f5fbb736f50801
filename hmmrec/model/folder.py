"""The model folder: `model.json`, the file of arrays that it names, and perhaps a network's weights.

The arrays are written first, under a name made from their checksum, and `model.json` is replaced last. So a
reader, or a crash, meets either the old model or the new one.
"""

import json
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, replacing
from hmmrec.model.checks import check_model
from hmmrec.model.encoding import FORMAT_VERSION, NETWORK, checksum, decode, encode
from hmmrec.model.record import Model
from hmmrec.neural.weights import read_weights, weights_as_bytes
from hmmrec.search.graph_file import GRAPH_FILE

DESCRIPTION = "model.json"
COMPILED = "lm.compiled"
WORK_FOLDER = "hmmrec-training"
_FORMAT = "hmmrec model"
_ARRAYS = re.compile(r"arrays-[0-9a-f]{16}\.npz")
_LEFTOVER = re.compile(r"\.[0-9a-f]{8}-(arrays-\w{16}\.npz|network-\w{16}\.safetensors|model\.json|lm\.compiled)")


def save_model(model: Model, folder: Path) -> Model:
    """Returns the model as `load_model` would."""
    description, arrays = encode(model)
    name = f"arrays-{checksum(arrays)}.npz"
    folder.mkdir(parents=True, exist_ok=True)
    previous = str(_description(folder).get("arrays")) if holds_model(folder) else ""
    weights = {key.removeprefix(NETWORK): array for key, array in arrays.items() if key.startswith(NETWORK)}
    with _written(folder / name) as file:
        np.savez(file, allow_pickle=False, **{key: arrays[key] for key in arrays if not key.startswith(NETWORK)})
    if weights:
        with _written(folder / _weights_beside(name)) as file:
            file.write(weights_as_bytes(weights))
        description["weights_checksum"] = checksum(dict(sorted(weights.items())))
    entries = {"format": _FORMAT, "version": FORMAT_VERSION, "arrays": name, **description}
    rows = (f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items())
    with replacing(folder / DESCRIPTION) as scratch:
        scratch.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")
    if previous != name and _ARRAYS.fullmatch(previous):
        (folder / previous).unlink(missing_ok=True)
        (folder / _weights_beside(previous)).unlink(missing_ok=True)
        if GRAPH_FILE.is_at(folder / COMPILED):
            (folder / COMPILED).unlink()
    return _stored_in(folder / name, model)


def load_model(path: PathLike) -> Model:
    folder = Path(path)
    if not (folder / DESCRIPTION).is_file():
        unfinished = (folder / WORK_FOLDER).is_dir()
        reason = "its training has not finished; run `hmmrec train` again" if unfinished else f"it has no {DESCRIPTION}"
        raise HmmrecError(f"{folder} is not a model: {reason if folder.exists() else 'there is no such folder'}")
    try:
        description = _description(folder)
        if description["version"] > FORMAT_VERSION:
            raise HmmrecError(
                f"it has format version {description['version']}, from a newer hmmrec; upgrade to read it"
            )
        if not _ARRAYS.fullmatch(description["arrays"]):
            raise ValueError(f"{DESCRIPTION} names no file of arrays")
        with (folder / description["arrays"]).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            model = decode(description, {**arrays, **_weights_in(folder, description)})
        check_model(model)
    except HmmrecError as error:
        raise HmmrecError(f"cannot load the model {folder}: {error}") from error
    except (OSError, EOFError, ValueError, TypeError, LookupError, NotImplementedError, zipfile.BadZipFile) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
        raise HmmrecError(f"the model {folder} is damaged: {reason}") from error
    return _stored_in(folder / description["arrays"], model)


def remove_leftovers(folder: Path) -> None:
    """The halves of files that a killed `save_model` left."""
    for path in folder.glob(".*"):
        if _LEFTOVER.fullmatch(path.name):
            path.unlink()


def holds_model(folder: Path) -> bool:
    try:
        _description(folder)
    except OSError, ValueError:
        return False
    return True


@contextmanager
def _written(path: Path) -> Iterator[IO[bytes]]:
    with replacing(path) as scratch, scratch.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _weights_beside(arrays: str) -> str:
    return arrays.replace("arrays-", "network-").replace(".npz", ".safetensors")


def _weights_in(folder: Path, description: dict[str, Any]) -> dict[str, np.ndarray]:
    if "weights_checksum" not in description:
        return {}
    weights = read_weights(folder / _weights_beside(description["arrays"]))
    if checksum(weights) != description["weights_checksum"]:
        raise ValueError("its network's weights have changed")
    return {NETWORK + name: array for name, array in weights.items()}


def _stored_in(path: Path, model: Model) -> Model:
    return replace(model, language=replace(model.language, stored=path))


def _description(folder: Path) -> dict[str, Any]:
    description = json.loads((folder / DESCRIPTION).read_text("utf-8-sig"))
    if not isinstance(description, dict) or description.get("format") != _FORMAT:
        raise ValueError(f"{DESCRIPTION} is not hmmrec's")
    return description
