"""Which language a search reads: the model's own, an ARPA file's, or a list's."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, stamp
from hmmrec.lattice.rescoring import Rescorer
from hmmrec.lexicon.lexicon import RESERVED, SPACE_TOKEN, entries_of, escape, read_lexicon, unit_of
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.binary import BinaryModel, is_binary
from hmmrec.lm.language import Language, any_of, one_of
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.encoding import checksum, ngram_arrays
from hmmrec.model.folder import COMPILED
from hmmrec.model.record import Model
from hmmrec.search.graph import Graph, compile_graph
from hmmrec.search.graph_file import kept_graph

_OTHER_GAP_TOKENS = ("<sp>", "<spc>", "<sil>", "<blank>", "{space}", "_", "|", "▁", "␣")


class Graphs(NamedTuple):
    lines: Graph
    single_entry: Graph | None = None  # of a list of words, which may serve images of one word or of many


def own_graphs(model: Model) -> Graphs:
    def build() -> Graph:
        return compile_graph(model.language, model.inventory)

    if (stored := model.language.stored) is None:
        return Graphs(build())
    source = f"{stored.name} {model.language.unit} {model.inventory}"
    return Graphs(kept_graph(stored.with_name(COMPILED), _digest(source), len(model.inventory.letters), build))


def other_graphs(model: Model, lm_file: PathLike | None, lexicon_file: PathLike | None) -> Graphs:
    """Both files go through the model's normalisation."""
    if lm_file is None:
        assert lexicon_file is not None
        return _list_graphs(model, read_lexicon(lexicon_file, model.normalisation))
    own, files = model.language, [Path(file) for file in (lm_file, lexicon_file) if file is not None]
    spelling = None if lexicon_file else own.ngrams if own.unit == "char" else own.spelling

    def build() -> Graph:
        tokens = list(read_lexicon(lexicon_file, model.normalisation)) if lexicon_file else []
        if any(" " in entry for entry in tokens):
            raise HmmrecError(f"{lexicon_file} has entries of several words, so it is a closed list and takes no LM")
        return compile_graph(_arpa_language(model, lm_file, tokens, spelling), model.inventory)

    if not all(file.is_file() for file in files):
        return Graphs(build())
    setting = (list(model.inventory.letters), model.inventory.direction, model.normalisation, [f.name for f in files])
    name = _digest((setting, checksum(ngram_arrays("", spelling))))
    kept, source = files[0].with_name(f"{files[0].name}.{name[:8]}.compiled"), _digest((name, *map(stamp, files)))
    return Graphs(kept_graph(kept, source, len(model.inventory.letters), build))


def rescorer_from(path: PathLike, model: Model, weight: float) -> Rescorer:
    normalise = model.normalisation
    lm = BinaryModel(Path(path), normalise) if is_binary(Path(path)) else read_arpa(path, normalise)
    unigrams, letters = lm.unigrams(), frozenset(model.inventory.letters)
    _check_gap_token(unigrams, path)
    entries = entries_of(unigrams, unit_of(list(unigrams)))
    if (
        sum(unigrams[e.token] for e in entries if letters.issuperset(e.spelling))
        < sum(unigrams[e.token] for e in entries) / 2
    ):
        examples = " ".join(entry.token for entry in entries[:5])
        raise HmmrecError(
            f"the model cannot spell most of {path}, which starts with {examples}; is it for another script?"
        )
    return Rescorer(lm, unigrams, weight)


def _list_graphs(model: Model, lexicon: Mapping[str, float]) -> Graphs:
    if any(" " in entry for entry in lexicon):
        return Graphs(compile_graph(one_of(list(map(escape, lexicon))), model.inventory))
    own, tokens, unit = model.language, list(lexicon), unit_of(list(lexicon))
    if (unit == "char") == (own.unit == "char") and 2 * len(own.ngrams.numbers.keys() & tokens) > len(tokens):
        language = Language(own.ngrams, own.unit, lexicon=tokens)
    else:
        language = any_of(lexicon, unit)
    entries = entries_of(tokens, "word")
    plain = SPACE_TOKEN not in lexicon and not any(entry.joins_before or entry.joins_after for entry in entries)
    lines = compile_graph(language, model.inventory)
    return Graphs(lines, compile_graph(one_of([entry.token for entry in entries]), model.inventory) if plain else None)


def _arpa_language(model: Model, path: PathLike, tokens: list[str], spelling: NgramModel | None) -> Language:
    lm = read_arpa(path, model.normalisation)
    _check_gap_token(lm.numbers, path)
    unit = unit_of(lm.tokens)
    if tokens and unit == "char" and unit_of(tokens) == "word":
        raise HmmrecError(f"the lexicon lists words, but {path} is a character model; give a word model or none")
    if tokens and not lm.numbers.keys() & tokens:
        raise HmmrecError(f"no token of the lexicon is in {path}; they start with {' '.join(tokens[:3])}")
    return Language(lm, unit, spelling if unit == "word" else None, tokens)


def _check_gap_token(tokens: Collection[str], path: PathLike) -> None:
    """A character model from another toolkit would read lines with no gaps, or with one after every letter."""
    gaps = [token for token in tokens if token.lower() in _OTHER_GAP_TOKENS]
    others = [token for token in tokens if token not in (*RESERVED, *gaps)]
    if gaps and SPACE_TOKEN not in tokens and sum(len(token) == 1 for token in others) > 0.9 * len(others):
        raise HmmrecError(f"{path} seems to be a character model whose gap is {gaps[0]}; rename that to {SPACE_TOKEN}")


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
