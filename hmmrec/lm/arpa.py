"""ARPA files: read as SRILM, IRSTLM and KenLM write them, and written strictly."""

import math
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.lexicon import RESERVED, SPACE_TOKEN
from hmmrec.lm.kneser_ney import NEVER
from hmmrec.lm.ngrams import ROOT, NgramModel

_COUNT = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)", re.IGNORECASE)
_SECTION = re.compile(r"\\(\d+)-grams:", re.IGNORECASE)
_FIELD = re.compile(r"[^ \t]+")
_LN10 = math.log(10)


@dataclass
class _Section:
    tokens: array = field(default_factory=lambda: array("i"))
    probabilities: array = field(default_factory=lambda: array("f"))
    backoffs: array = field(default_factory=lambda: array("f"))


def write_arpa(model: NgramModel, file: IO[str]) -> None:
    bounds, parents, size = model.first_of_order, model.parents, len(model.tokens)
    extended = np.bincount(parents[1:], minlength=len(parents)) > 0
    file.write("\\data\\\n")
    file.writelines(f"ngram {n}={bounds[n + 1] - bounds[n]}\n" for n in range(1, model.order + 1))
    names = [""]
    for n in range(1, model.order + 1):
        nodes = slice(bounds[n], bounds[n + 1])
        pairs = zip((parents[nodes] - bounds[n - 1]).tolist(), (model.keys[nodes] % size).tolist())
        names = [f"{names[parent]}{' ' * (n > 1)}{model.tokens[token]}" for parent, token in pairs]
        probabilities, backoffs = (
            (model.log_probabilities[nodes] / _LN10).tolist(),
            (model.log_backoffs[nodes] / _LN10).tolist(),
        )
        file.write(f"\n\\{n}-grams:\n")
        file.writelines(
            f"{probability:.6f}\t{name}\t{backoff:.6f}\n" if weighted or backoff else f"{probability:.6f}\t{name}\n"
            for probability, name, backoff, weighted in zip(probabilities, names, backoffs, extended[nodes].tolist())
        )
    file.write("\n\\end\\\n")


def read_arpa(path: PathLike, normalise: Callable[[str], str] = str) -> NgramModel:
    """Tokens are normalised; of n-grams that become the same, the likeliest is kept."""
    lines = ((number, text) for number, line in enumerate(read_lines(path), 1) if (text := line.strip(" \t")))
    if not any(text.lower() == "\\data\\" for _, text in lines):
        raise HmmrecError(f"{path}: not an ARPA language model: it has no \\data\\ line")
    written: dict[str, int] = {}
    sections = _read_sections(path, lines, written)
    names = [name.lower() if name.lower() in (*RESERVED, SPACE_TOKEN) else normalise(name) or name for name in written]
    numbers = {name: number for number, name in enumerate(dict.fromkeys([*names, *RESERVED]))}
    return _assemble(tuple(numbers), np.array([numbers[name] for name in names], np.int64), sections)


def _read_sections(path: PathLike, lines: Iterator[tuple[int, str]], tokens: dict[str, int]) -> list[_Section]:
    declared: dict[int, int] = {}
    sections: list[_Section] = []
    number = 0
    try:
        for number, text in lines:  # noqa: B007
            if text[0] != "\\" and sections:
                _read_ngram(text, len(sections), sections[-1], tokens)
            elif count := _COUNT.fullmatch(text):
                declared[int(count[1])] = int(count[2])
            else:
                if sections and (found := len(sections[-1].backoffs)) != declared.get(len(sections)):
                    raise ValueError(
                        f"there are {found} {len(sections)}-grams, but the header says {declared.get(len(sections))}"
                    )
                if (
                    text.lower() == "\\end\\"
                    and tokens
                    and not any(n > len(sections) and c for n, c in declared.items())
                ):
                    return sections
                if not (section := _SECTION.fullmatch(text)) or int(section[1]) != len(sections) + 1:
                    raise ValueError(f"expected \\{len(sections) + 1}-grams:, not {text[:40]!r}")
                sections.append(_Section())
    except ValueError as error:
        raise HmmrecError(f"{path}:{number}: {error}") from error
    raise HmmrecError(f"{path}:{number}: the file stops before \\end\\; is it cut short?")


def _read_ngram(text: str, order: int, section: _Section, tokens: dict[str, int]) -> None:
    fields = _FIELD.findall(text)
    if len(fields) not in (order + 1, order + 2):
        raise ValueError(f"expected a log probability, {order} tokens and perhaps a back-off weight")
    probability, backoff = float(fields[0]), float(fields[-1]) if len(fields) == order + 2 else 0.0
    if not (probability < 1e-3 and backoff < 1e3):  # IRSTLM rounds some probabilities to just above one
        raise ValueError("a log probability must be a number no greater than 0, and a back-off weight finite")
    try:
        section.tokens.extend(
            [tokens.setdefault(fields[1], len(tokens))]
            if order == 1
            else map(tokens.__getitem__, fields[1 : order + 1])
        )
    except KeyError as error:
        raise ValueError(f"the token {error} is not among the 1-grams") from error
    section.probabilities.append(max(min(probability, 0), -99))
    section.backoffs.append(max(backoff, -99))


def _assemble(tokens: tuple[str, ...], renumbered: np.ndarray, sections: list[_Section]) -> NgramModel:
    size = len(tokens)
    grams = [renumbered[np.array(section.tokens, int)].reshape(-1, n) for n, section in enumerate(sections, 1)]
    nodes = [np.full(len(rows), ROOT) for rows in grams]  # of each n-gram's tokens so far
    model = NgramModel(tokens, np.array([-1]), np.zeros(1, np.float32), np.zeros(1, np.float32))
    for depth, section in enumerate(sections):
        wanted = [prefix * size + rows[:, depth] for prefix, rows in zip(nodes[depth:], grams[depth:])]
        keys = np.unique(np.concatenate(wanted)) if depth else np.arange(size)
        if not len(keys):
            break
        places = [np.searchsorted(keys, some) for some in wanted]
        probabilities, backoffs = np.full(len(keys), np.nan, np.float32), np.zeros(len(keys), np.float32)
        order = np.argsort(section.probabilities)
        probabilities[places[0][order]] = np.array(section.probabilities)[order] * _LN10
        backoffs[places[0][order]] = np.array(section.backoffs)[order] * _LN10 * (depth + 1 < len(sections))
        # Pruning can remove an n-gram and leave longer ones that start with it. It gets what backing off would give.
        lost = np.flatnonzero(np.isnan(probabilities))
        probabilities[lost] = model.extend(keys[lost] // size, keys[lost] % size)[1] if depth else NEVER
        nodes[depth:] = [len(model.keys) + some for some in places]
        joined = (
            np.concatenate(pair)
            for pair in zip((model.keys, model.log_probabilities, model.log_backoffs), (keys, probabilities, backoffs))
        )
        model = NgramModel(tokens, *joined)
    return model
