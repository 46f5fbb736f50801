"""Sharing a running text out among lines, by comparing it with what the model reads in them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from hmmrec.corpus.utterance import Utterance
from hmmrec.errors import HmmrecError, LineError
from hmmrec.files import PathLike, read_lines
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.recognizer import Recognizer

_MOST_LETTERS = 200_000
_REACH = 12  # letters by which a break may move from where the first comparison puts it
_INSIDE_A_WORD = 1.5  # edits
_UNLIKE = 0.7  # the share of edits from which a line is not taken for its text


def spread_text(
    recognizer: Recognizer, lines: Sequence[Utterance], text: PathLike, jobs: int | None = None
) -> list[Utterance]:
    """The lines, each with its part of `text`: one file for all, or a folder with NAME.txt for each page or region."""
    with Executor(jobs) as executor:
        return with_text_spread(recognizer, lines, text, executor)


def with_text_spread(
    recognizer: Recognizer, lines: Sequence[Utterance], text: PathLike, executor: Executor
) -> list[Utterance]:
    groups, spread = defaultdict[Path, list[int]](list), list(lines)
    for index, line in enumerate(lines):
        name = line.cut.page.name if line.cut else line.region or line.writer
        files = [Path(text) / f"{own}.txt" for own in (name, name.rpartition("/")[2])]
        groups[next(filter(Path.exists, files), files[0]) if Path(text).is_dir() else Path(text)].append(index)
    if not any(map(Path.exists, groups)):
        raise HmmrecError(f"there is no running text {next(iter(groups))}")
    texts = {path: recognizer.model.normalisation(" ".join(read_lines(path))) for path in filter(Path.exists, groups)}
    if long := [path for path, own in texts.items() if len(own) > _MOST_LETTERS]:
        raise HmmrecError(f"{long[0]} has over {_MOST_LETTERS} letters; give a folder with a text for each page")
    outcomes = list(recognizer.readings(lines, executor, detail=None))
    for path, indices in groups.items():
        read = ["" if isinstance(outcomes[index], LineError) else str(outcomes[index]) for index in indices]
        for index, own, part in zip(indices, read, shares_of(texts.get(path, ""), read)):
            fault = (
                "" if Levenshtein.normalized_distance(own, part) < _UNLIKE and part else f"{path} has no text like it"
            )
            fault = str(outcomes[index]) if isinstance(outcomes[index], LineError) else fault
            spread[index] = replace(lines[index], text="" if fault else part, fault=fault)
    return spread


def shares_of(text: str, read: Sequence[str]) -> list[str]:
    """The part of the text for each reading. What comes before the first or after the last is left out."""
    joined, folded = " ".join(read), "".join(letter.lower()[0] for letter in text)
    read, joined = [own.lower() for own in read], "".join(letter.lower()[0] for letter in joined)
    low, high = _window(folded, joined)
    blocks = Levenshtein.editops(joined, folded[low:high]).as_matching_blocks()
    sources, targets = np.array([(own.a + end, own.b + end) for own in blocks for end in (0, own.size)]).T
    cuts = (low + np.interp(np.cumsum([0, *(len(own) + 1 for own in read)]), sources, targets)).astype(int).tolist()
    cuts[0], cuts[-1] = low, high
    for number, first in enumerate(cuts):
        start, end = cuts[number - 1] if number else 0, cuts[number + 1] if number < len(read) else len(text)

        def cost(cut: int, number: int = number, start: int = start, end: int = end) -> float:
            before = Levenshtein.distance(folded[start:cut].strip(), read[number - 1]) if number else 0
            after = Levenshtein.distance(folded[cut:end].strip(), read[number]) if number < len(read) else 0
            return before + after + _INSIDE_A_WORD * (0 < cut < len(text) and " " not in text[cut - 1 : cut + 1])

        near = sorted(range(max(first - _REACH, start), min(first + _REACH, end) + 1), key=lambda cut: abs(cut - first))
        cuts[number] = min(near or [start], key=cost)
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def _window(text: str, read: str) -> tuple[int, int]:
    """Where the reading lies in a text that may go on far beyond it: by the runs of letters that each has just once."""
    size, places = 6, defaultdict[str, list[int]](list)
    for at in range(len(text) - size + 1):
        places[text[at : at + size]].append(at)
    runs = (read[at : at + size] for at in range(len(read)))
    offsets = np.array([places[run][0] - at for at, run in enumerate(runs) if len(places.get(run, ())) == 1])
    if len(offsets) < 10:
        return 0, len(text)
    offsets = offsets[np.abs(offsets - np.percentile(offsets, 50, method="lower")) <= len(read) / 2]
    first, last = (int(np.median(part)) for part in (offsets[:9], offsets[-9:]))
    low, high = max(first, 0), min(len(read) + last, len(text))
    return low if low > _REACH else 0, high if len(text) - high > _REACH else len(text)
