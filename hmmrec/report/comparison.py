"""A system's readings against the reference: the differences in each line, and their sums."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import Levenshtein

from hmmrec.corpus.utterance import Utterance
from hmmrec.evaluation.error_rates import edit_distance
from hmmrec.evaluation.scoring import Score, score

_CONFUSIONS = 40


@dataclass(frozen=True)
class System:
    """All texts are normalised. Signs are compared by glosses, and writing by characters."""

    name: str
    lines: Sequence[Utterance]
    truths: Sequence[str]
    texts: Sequence[str]
    signs: bool

    def score(self) -> Score:
        ids = [line.id for line in self.lines]
        return score(dict(zip(ids, self.truths)), dict(zip(ids, self.texts)))

    def tokens(self, text: str) -> Sequence[str]:
        return text.split() if self.signs else text

    def errors(self, index: int) -> int:
        return edit_distance(self.tokens(self.truths[index]), self.tokens(self.texts[index]))

    def differences(self, index: int) -> list[list[Any]]:
        """Words in order, each with 0 if it is right, 1 if it is wrong or extra, and 2 if it is the reference's."""
        truth, read, words = self.truths[index].split(), self.texts[index].split(), []
        for own in Levenshtein.opcodes(truth, read):
            words += [[word, int(own.tag != "equal")] for word in read[own.dest_start : own.dest_end]]
            words += [[word, 2] for word in truth[own.src_start : own.src_end] if own.tag == "delete"]
        return words

    def confusions(self) -> list[tuple[tuple[str, str], int]]:
        """What was written and what was read, the commonest first. One of them may be empty."""
        counts = Counter[tuple[str, str]]()
        for truth, read in zip(map(self.tokens, self.truths), map(self.tokens, self.texts)):
            for tag, at, to, *_ in Levenshtein.editops(truth, read).as_list():
                counts["" if tag == "insert" else truth[at], "" if tag == "delete" else read[to]] += 1
        return counts.most_common(_CONFUSIONS)

    def by_writer(self) -> dict[str, tuple[int, float]]:
        """Each one's lines and error rate."""
        sums = defaultdict[str, Counter[str]](Counter)
        for index, (line, truth) in enumerate(zip(self.lines, self.truths)):
            sums[line.writer].update(lines=1, errors=self.errors(index), length=len(self.tokens(truth)))
        return {writer: (own["lines"], 100 * own["errors"] / max(own["length"], 1)) for writer, own in sums.items()}
