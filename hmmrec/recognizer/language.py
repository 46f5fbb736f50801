"""Which language a search reads: the model's own, or an ARPA file's."""

import hashlib
from collections.abc import Collection
from pathlib import Path

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, stamp
from hmmrec.lattice.rescoring import Rescorer
from hmmrec.lexicon.lexicon import RESERVED, SPACE_TOKEN, entries_of, unit_of
from hmmrec.lexicon.lists import read_lexicon
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.binary import BinaryModel, is_binary
from hmmrec.lm.language import Language
from hmmrec.lm.ngrams import NgramModel
from hmmrec.model.encoding import checksum, ngram_arrays
from hmmrec.model.folder import COMPILED
from hmmrec.model.record import Model
from hmmrec.search.graph import Graph, check_coverage, compile_graph
from hmmrec.search.graph_file import kept_graph

_OTHER_GAP_TOKENS = ("<sp>", "<spc>", "<sil>", "<blank>", "{space}", "_", "|", "▁", "␣")


def own_graph(model: Model) -> Graph:
    def build() -> Graph:
        return compile_graph(model.language, model.inventory)

    if (stored := model.language.stored) is None:
        return build()
    source = f"{stored.name} {model.language.unit} {model.inventory}"
    return kept_graph(stored.with_name(COMPILED), _digest(source), len(model.inventory.letters), build)


def arpa_graph(model: Model, lm_file: PathLike, lexicon_file: PathLike | None) -> Graph:
    """Both files go through the model's normalisation."""
    own, files = model.language, [Path(file) for file in (lm_file, lexicon_file) if file is not None]
    spelling = None if lexicon_file else own.ngrams if own.unit == "char" else own.spelling

    def build() -> Graph:
        tokens = list(read_lexicon(lexicon_file, model.normalisation)) if lexicon_file else []
        if any(" " in entry for entry in tokens):
            raise HmmrecError(f"{lexicon_file} has entries of several words, so it is a closed list and takes no LM")
        return compile_graph(_arpa_language(model, lm_file, tokens, spelling), model.inventory)

    if not all(file.is_file() for file in files):
        return build()
    name = _digest((list(model.inventory.letters), model.inventory.direction, [file.name for file in files]))
    source = _digest((name, model.normalisation, checksum(ngram_arrays("", spelling)), *map(stamp, files)))
    kept = files[0].with_name(f"{files[0].name}.{name[:8]}.compiled")
    return kept_graph(kept, source, len(model.inventory.letters), build)


def rescorer_from(path: PathLike, model: Model, weight: float) -> Rescorer:
    normalise = model.normalisation
    lm = BinaryModel(Path(path), normalise) if is_binary(Path(path)) else read_arpa(path, normalise)
    tokens = lm.unigrams().keys()
    _check_gap_token(tokens, path)
    entries, inventory = entries_of(tokens, unit := unit_of(list(tokens))), model.inventory
    if inventory.signs and unit == "char":
        raise HmmrecError(f"{path} has only single characters, and cannot rescore glosses; give it with --lm")
    check_coverage(entries, [entry for entry in entries if not inventory.can_spell(entry.spelling)], inventory)
    return Rescorer(lm, weight)


def _arpa_language(model: Model, path: PathLike, tokens: list[str], spelling: NgramModel | None) -> Language:
    lm = read_arpa(path, model.normalisation)
    _check_gap_token(lm.numbers, path)
    unit = "word" if model.inventory.signs else unit_of(lm.tokens)
    if tokens and unit == "char" and unit_of(tokens) == "word":
        raise HmmrecError(f"the lexicon lists words, but {path} is a character model; give a word model or none")
    if unit == "word" and SPACE_TOKEN in tokens:
        raise HmmrecError(f"the lexicon lists characters, but {path} is a word model; give a character model")
    _check_spelling(lm, path)
    if tokens and not lm.numbers.keys() & tokens:
        raise HmmrecError(f"no token of the lexicon is in {path}; they start with {' '.join(tokens[:3])}")
    return Language(lm, unit, spelling if unit == "word" else None, tokens)


def _check_spelling(lm: NgramModel, path: PathLike) -> None:
    """Tokens are only put side by side, so a model that has the article after ل in full would misread every لل."""
    if lm.order > 1 and {"ل+", "ال+"} <= lm.numbers.keys():
        lam, article = lm.numbers["ل+"], lm.numbers["ال+"]
        full, written = lm.extend(np.full(2, 1 + lam), np.array([article, lam]))[0] >= lm.first_of_order[2]
        if full and not written:
            raise HmmrecError(
                f"{path} has clitics in dictionary spelling (ل+ ال+), not as they are written; "
                "estimate it from the same text with `hmmrec lm train`, which respells them"
            )


def _check_gap_token(tokens: Collection[str], path: PathLike) -> None:
    """A character model from another toolkit would read lines with no gaps, or with one after every letter."""
    gaps = [token for token in tokens if token.lower() in _OTHER_GAP_TOKENS]
    others = [token for token in tokens if token not in (*RESERVED, *gaps)]
    if gaps and SPACE_TOKEN not in tokens and sum(len(token) == 1 for token in others) > 0.9 * len(others):
        raise HmmrecError(f"{path} seems to be a character model whose gap is {gaps[0]}; rename that to {SPACE_TOKEN}")


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
