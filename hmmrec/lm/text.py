"""Running text, as language models are estimated from it."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from hmmrec.errors import HmmrecError
from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.joining import join, respell, seems_tokenised
from hmmrec.lexicon.lexicon import END, START, UNKNOWN, escape
from hmmrec.lexicon.tokeniser import Tokeniser
from hmmrec.lm.kneser_ney import estimate_from_text
from hmmrec.lm.stream import Text
from hmmrec.text.normalisation import Normalisation

__all__ = ["DEFAULT_ORDERS", "Text", "estimate_from_text", "reporting_unknown", "sentences_in"]
log = logging.getLogger(__name__)
DEFAULT_ORDERS = {"char": 7, "word": 3, "morph": 4, "paw": 5, "gloss": 3}
_LINES_TO_JUDGE = 500
_CORPUS_ROW = re.compile(
    r"[^\t]*\t[^\t]+\.(png|jpe?g|tiff?|bmp|gif|webp|p[bgp]m|npy|mp4|avi|mov|mkv|webm)\t", re.IGNORECASE
)


def sentences_in(
    files: Iterable[PathLike | None],
    normalise: Normalisation = Normalisation(),  # noqa: B008
    as_tokens: bool = False,
) -> Iterator[str]:
    """The normalised lines, less any `<s>` and `</s>` that another tool put around them.

    A file whose clitics are split off is joined into plain words. With `as_tokens` it keeps its tokens, and the
    words of any other file are escaped, so that every line is as a model writes it.
    """
    for path in files:
        lines = filter(None, map(_unwrapped, map(normalise, _running_text(path))))
        first = list(islice(lines, _LINES_TO_JUDGE))
        if seems_tokenised(first):
            fate = "its tokens are kept" if as_tokens else "it is joined into words"
            log.info("%s has its clitics split off; %s", path or "standard input", fate)
            yield from map(respell if as_tokens else join, chain(first, lines))
        else:
            yield from map(_escaped, chain(first, lines)) if as_tokens else chain(first, lines)


def reporting_unknown(text: Text, tokeniser: Tokeniser) -> Tokeniser:
    """The same tokeniser for this text, after saying how many of its words it cannot spell."""
    tokens = {word: tokeniser.tokens_of(word) for word in text.counts}
    words = sum(text.counts.values())
    unknown = sum(count for word, count in text.counts.items() if UNKNOWN in tokens[word])
    if words and unknown == words:
        raise HmmrecError(f"the lexicon can spell none of the {words} words of the text")
    log.info("%d of %d words (%.2f%%) are outside the lexicon, as <unk>", unknown, words, 100 * unknown / (words or 1))
    return replace(tokeniser, tokens_of=tokens.__getitem__)


def _running_text(path: PathLike | None) -> Iterator[str]:
    lines = read_lines(path)
    first = list(islice(lines, _LINES_TO_JUDGE))
    if 2 * sum(bool(_CORPUS_ROW.match(line)) for line in first) > len(first):
        raise HmmrecError(f"{path or 'standard input'} is a corpus, not running text; give its text column (cut -f4)")
    return chain(first, lines)


def _unwrapped(line: str) -> str:
    return "" if line == f"{START} {END}" else line.removeprefix(f"{START} ").removesuffix(f" {END}")


def _escaped(line: str) -> str:
    return " ".join(map(escape, line.split())) if "+" in line or "\\" in line or "<" in line else line
