"""The segmenter, which chooses among a word's analyses, and its file."""

import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, replacing
from hmmrec.lexicon.clitics.candidates import Candidates, best_rows, candidates_of
from hmmrec.lexicon.clitics.features import belief, word_features
from hmmrec.lexicon.clitics.grammar import PATTERNS, WHOLE
from hmmrec.lexicon.clitics.keys import Table
from hmmrec.lexicon.clitics.spelling import SpellingModel
from hmmrec.lexicon.clitics.splitting import parts_of, written_tokens
from hmmrec.lexicon.clitics.stems import StemModel, weigh
from hmmrec.lexicon.scheme import Scheme

FORMAT_VERSION = 1
BELIEF_WEIGHT = 0.5  # of the stem model, beside weights from gold
_FORMAT_KEY = "hmmrec_segmenter_version"
_BATCH = 50_000


@dataclass(frozen=True)
class Segmenter:
    stems: StemModel
    word_weights: Table = field(default_factory=Table.empty)
    context_weights: Table = field(default_factory=Table.empty)
    choices: dict[str, int] = field(default_factory=dict)  # the pattern of each word met so far, without context

    def split_word(self, word: str, scheme: Scheme) -> tuple[str, ...]:
        """The decoder's tokens for a word: marked, escaped, and spelt as the word spells them.

        A word that was not in the text learnt from takes a hundred times longer, unless `prepare` has seen it.
        """
        parts = parts_of(word)
        if parts.word and parts.word not in self.choices:
            self.prepare([word])
        return tuple(written_tokens(word, parts, self.choices.get(parts.word, WHOLE), scheme))

    def prepare(self, words: Iterable[str]) -> None:
        """Analyse many words at once, for `split_word`."""
        new = sorted({bare for word in words if (bare := parts_of(word).word) not in self.choices})
        for start in range(0, len(new), _BATCH):
            self.remember(batch := new[start : start + _BATCH], candidates_of(batch))

    def remember(self, words: Sequence[str], rows: Candidates) -> None:
        self.choices.update(zip(words, rows.pattern[best_rows(self.scores(rows), rows.starts)].tolist()))

    def scores(self, rows: Candidates) -> np.ndarray:
        """The log odds of each analysis, without context."""
        evidence = weigh(self.stems, rows)
        if not len(self.word_weights.keys):
            return evidence.score
        return sum(map(self.word_weights.get, word_features(rows, evidence)), BELIEF_WEIGHT * belief(evidence, rows))


def save_segmenter(segmenter: Segmenter, path: Path) -> None:
    stems = segmenter.stems
    tables = {"words": stems.words, "stems": stems.stems, "templates": stems.spelling.templates}
    tables |= {"word_weights": segmenter.word_weights, "context_weights": segmenter.context_weights}
    arrays = {f"{name}.{part}": array for name, table in tables.items() for part, array in table._asdict().items()}
    arrays |= {_FORMAT_KEY: np.array(FORMAT_VERSION), "trigram": stems.spelling.trigram, "frames": stems.frames}
    arrays["choices.words"] = np.frombuffer("\n".join(segmenter.choices).encode(), np.uint8)
    arrays["choices.patterns"] = np.array(list(segmenter.choices.values()), np.int16)
    with replacing(path.resolve()) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def load_segmenter(path: PathLike) -> Segmenter:
    try:
        with open(path, "rb") as file:
            if file.read(2) != b"PK":
                raise HmmrecError(f"{path} is not a segmenter; `hmmrec lexicon learn` makes one")
            with np.lib.npyio.NpzFile(file) as arrays:
                if (version := int(arrays[_FORMAT_KEY])) > FORMAT_VERSION:
                    raise HmmrecError(f"{path} has format version {version}, from a newer hmmrec; upgrade to read it")
                return _decoded(arrays)
    except OSError as error:
        raise HmmrecError(f"{path}: cannot be read: {error.strerror or error}") from error
    except (EOFError, ValueError, TypeError, LookupError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise HmmrecError(f"the segmenter {path} is damaged: {str(error).splitlines()[0]}") from error


def _decoded(arrays: np.lib.npyio.NpzFile) -> Segmenter:
    def table(name: str) -> Table:
        keys, values = arrays[f"{name}.keys"], arrays[f"{name}.values"]
        if len(values) != len(keys) + 1:
            raise ValueError(f"the keys and values of {name} differ in number")
        return Table(keys, values)

    words, patterns = arrays["choices.words"].tobytes().decode().split("\n"), arrays["choices.patterns"]
    if not np.isin(patterns, range(len(PATTERNS))).all():
        raise ValueError("it names an unknown pattern of clitics")
    spelling = SpellingModel(arrays["trigram"], table("templates"))
    stems = StemModel(table("words"), table("stems"), spelling, arrays["frames"])
    choices = dict(zip(words, patterns.tolist(), strict=True))
    segmenter = Segmenter(stems, table("word_weights"), table("context_weights"), choices)
    segmenter.scores(candidates_of(["ويمينيها"]))  # arrays of the wrong shape fail here, and not in mid-text
    return segmenter
