"""Recordings of signing: features in `.npy` files, video files and folders of frames."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from hmmrec.corpus.images import is_image_name
from hmmrec.errors import LineError

_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".flv", ".ogv", ".mts")
_WIDEST, _LARGEST = 8192, 1e15


def is_recording_name(name: str | Path) -> bool:
    return os.path.splitext(name)[1].lower() in (".npy", *_VIDEO_SUFFIXES)


def is_source_name(name: str | Path) -> bool:
    """Of a line image, a recording, or a pattern for frames."""
    return is_recording_name(name) or is_image_name(name)


def is_video(path: Any) -> bool:
    named = isinstance(path, str | os.PathLike)
    return named and (os.path.splitext(path)[1].lower() in _VIDEO_SUFFIXES or os.path.isdir(path))


def is_recording(path: Path) -> bool:
    return is_recording_name(path) or is_video(path)


def load_sequence(given: Any, most_rows: int) -> np.ndarray:
    """A row for each frame. Further axes, such as points x coordinates, are flattened."""
    name, array = ("the array", given) if isinstance(given, np.ndarray) else (given, _mapped(given))
    if array.dtype.kind not in "fiub" or array.ndim < 2 or not array.size:
        raise LineError(f"{name} must hold frames x numbers, not {array.dtype} of the shape {array.shape}")
    if len(array) > most_rows or array[0].size > _WIDEST:
        raise LineError(f"{name} has the shape {array.shape}; the limit is {most_rows} frames of {_WIDEST} numbers")
    with np.errstate(over="ignore"):
        rows = np.array(array, np.float32).reshape(len(array), -1)
    if len(faulty := np.flatnonzero(~(np.abs(rows) < _LARGEST).all(1))):
        raise LineError(
            f"{name} has NaN, infinity or over {_LARGEST:g} in {len(faulty)} frames, from frame {faulty[0]}"
        )
    return rows


def _mapped(path: Any) -> np.ndarray:
    if not isinstance(path, str | os.PathLike) or not is_recording_name(Path(path)):
        raise LineError(f"{path} is no .npy file, video or folder of frames, and the model reads signing")
    try:
        return np.lib.format.open_memmap(path, "r")
    except Exception as error:  # NumPy's parser reports a damaged header with many types of exception
        raise LineError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
