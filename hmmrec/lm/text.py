"""Running text, as language models are estimated from it."""

from collections.abc import Iterable, Iterator

from hmmrec.files import PathLike, read_lines
from hmmrec.lexicon.lexicon import END, START
from hmmrec.lm.kneser_ney import estimate_from_text
from hmmrec.lm.stream import WordStream
from hmmrec.text.normalisation import Normalisation

__all__ = ["DEFAULT_ORDERS", "Text", "estimate_from_text", "sentences_in"]
DEFAULT_ORDERS = {"char": 7, "word": 3}


class Text(WordStream):
    """Normalised lines, read once. `counts` has their words, and `sentences` is their number."""

    def __init__(self, sentences: Iterable[str]) -> None:
        super().__init__(map(str.split, sentences))


def sentences_in(files: Iterable[PathLike | None], normalise: Normalisation = Normalisation()) -> Iterator[str]:  # noqa: B008
    """The normalised lines, less any `<s>` and `</s>` that another tool put around them."""
    lines = (normalise(line) for path in files for line in read_lines(path))
    return filter(None, (line.removeprefix(f"{START} ").removesuffix(f" {END}") for line in lines))
