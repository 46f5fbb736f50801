"""The index of a collection: every word that its lattices hold, with its place and probability; and queries."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex

from hmmrec.array_file import ArrayFile
from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike
from hmmrec.text.bidi import Direction, to_logical_order, to_scan_order
from hmmrec.text.normalisation import Normalisation

FORMAT_VERSION = 1
# The word covers the frames from `start` to `end`, and the next may start at `next`.
PLACE = np.dtype(
    [*((name, "<i4") for name in ("line", "left", "right", "top", "bottom")), ("probability", "<f4")]
    + [(name, "<u2") for name in ("start", "end", "next", "unused")]
)
INDEX_FILE = ArrayFile(b"hmmrec keyword index\n", [np.dtype("<u8"), PLACE])
MAX_QUERY = 500  # characters

_NEXT_WORD = 10  # frames by which two words of a phrase may miss each other
_FOLD = Normalisation("NFKC", vowel_marks=False)
_ALEFS = str.maketrans("أإآٱ", "اااا")
_EDGE_PUNCTUATION = regex.compile(r"^\p{P}+|\p{P}+$|\u0640")


@dataclass(frozen=True)
class Hit:
    id: str
    probability: float
    left: int
    right: int
    top: int
    bottom: int


@dataclass(frozen=True)
class Index:
    """`keys` are sorted, and `places[i]` is a place of the word whose key is `keys[i]`."""

    ids: Sequence[str]
    direction: Direction
    keys: np.ndarray
    places: np.ndarray

    def search(self, query: str, limit: int | None = None, threshold: float = 0.0) -> list[Hit]:
        """The places of a word, or of a phrase within one line, from the likeliest down."""
        if len(query) > MAX_QUERY:
            raise HmmrecError(f"the query has {len(query)} characters; the limit is {MAX_QUERY}")
        scanned = to_scan_order(_FOLD(query), self.direction).text.split()
        words = [word for word in (fold(to_logical_order(word, self.direction).text) for word in scanned) if word]
        if not words:
            raise HmmrecError(f"there is no word to look for in {query!r}")
        found = self._places(words[0])
        for word in words[1:]:
            found = _followed(found, self._places(word))
        found = found[found["probability"] >= threshold]
        found = found[np.argsort(-found["probability"], kind="stable")[:limit]]
        if len(found) and not 0 <= found["line"].min() <= found["line"].max() < len(self.ids):
            raise HmmrecError("the index is damaged; build it again")
        fields = found[["line", "probability", "left", "right", "top", "bottom"]].tolist()
        return [Hit(self.ids[line], *rest) for line, *rest in fields]

    def _places(self, word: str) -> np.ndarray:
        """By line and frame."""
        (key,) = keys_of([word])
        return self.places[np.searchsorted(self.keys, key) : np.searchsorted(self.keys, key, "right")]

    def save(self, path: PathLike) -> None:
        header = {"version": FORMAT_VERSION, "direction": self.direction, "ids": self.ids}
        INDEX_FILE.write(Path(path), header, [self.keys, self.places])


def load_index(path: PathLike) -> Index:
    try:
        header, (keys, places) = INDEX_FILE.read(Path(path), verify=False)
        if header["version"] > FORMAT_VERSION:
            raise HmmrecError(f"{path} has format version {header['version']}, from a newer hmmrec; upgrade to read it")
        if len(keys) != len(places) or header["direction"] not in ("ltr", "rtl"):
            raise ValueError("its parts do not fit")
        return Index(list(header["ids"]), header["direction"], keys, places)
    except OSError as error:
        raise HmmrecError(f"{path}: cannot be read: {error.strerror}") from error
    except (ValueError, TypeError, LookupError) as error:
        raise HmmrecError(f"{path} is not a sound keyword index: {error}") from error


def fold(word: str) -> str:
    """Letter case, vowel marks, the hamza of an alef, tatweel and punctuation around a word make no difference."""
    return _EDGE_PUNCTUATION.sub("", _FOLD(word).casefold().translate(_ALEFS))


def keys_of(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer(
        b"".join(hashlib.blake2b(word.encode(errors="replace"), digest_size=8).digest() for word in words), "<u8"
    )


def _followed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The places of `first` that one of `second` comes right after, as one. Both are in order and do not overlap."""
    starts = (second["line"].astype(np.int64) << 17) + second["start"]
    line = first["line"].astype(np.int64) << 17
    after = np.searchsorted(starts, line + np.maximum(first["end"].astype(int) - _NEXT_WORD, first["start"] + 1))
    joined = np.append(starts, np.iinfo(np.int64).max)[after] <= line + first["next"] + _NEXT_WORD
    both, second = first[joined], second[after[joined]]
    for name, join in (("left", np.minimum), ("top", np.minimum), ("right", np.maximum), ("bottom", np.maximum)):
        both[name] = join(both[name], second[name])
    both["end"], both["next"] = second["end"], second["next"]
    both["probability"] *= second["probability"]
    return both
