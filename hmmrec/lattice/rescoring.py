"""A lattice of words under another language model. A node is split into one for each history that reaches it."""

from collections.abc import Sequence
from itertools import islice
from typing import Protocol

import numpy as np

from hmmrec.lattice.lattice import Lattice
from hmmrec.lattice.paths import within_beam
from hmmrec.lattice.words import WordLattice
from hmmrec.lexicon.lexicon import UNKNOWN
from hmmrec.lm.vocabulary import LanguageModel, Vocabulary

History = tuple[str, ...]
_HISTORIES_A_NODE = 12
_UNKNOWN_WORD, _UNKNOWN_LETTER = -5.0, -2.0  # log probabilities, for a word that the model cannot spell


class NgramScorer(LanguageModel, Protocol):
    @property
    def order(self) -> int: ...


class Rescorer:
    """An arc's new `lm` is the old one and the other model's, in the shares 1 - `weight` and `weight`."""

    def __init__(self, lm: NgramScorer, weight: float) -> None:
        self.lm, self.vocabulary, self.weight = lm, Vocabulary([lm]), weight

    def __call__(self, lattice: WordLattice, words: Sequence[str], lm_scale: float, penalty: float) -> WordLattice:
        """`words` has the text of each label."""
        old, last = lattice.arcs, len(lattice.arcs.frames) - 1
        others = old.scores(lm_scale, penalty) - lm_scale * self.weight * old.lm
        copies: list[dict[History, tuple[int, float]]] = [{(): (0, 0.0)}]  # of each node: their numbers and best scores
        frames, arcs, lm = [0], [], []
        for node, (low, high) in enumerate(np.searchsorted(old.target, np.arange(1, last + 1)[:, None] + [0, 1]), 1):
            ways = [(arc, history) for arc in range(low, high) for history in copies[old.source[arc]]]
            steps = self._steps({(history, words[old.label[arc]]) for arc, history in ways}, node == last)
            best: dict[History, float] = {}
            for arc, history in ways:
                following, score = steps[history, words[old.label[arc]]]
                total = copies[old.source[arc]][history][1] + others[arc] + lm_scale * self.weight * score
                best[following] = max(best.get(following, total), total)
            kept = islice(sorted(best, key=lambda history: (-best[history], history)), _HISTORIES_A_NODE)
            copies.append({history: (number, best[history]) for number, history in enumerate(kept, len(frames))})
            frames += [old.frames[node]] * len(copies[-1])
            for arc, history in ways:
                following, score = steps[history, words[old.label[arc]]]
                if following in copies[-1]:
                    arcs.append((copies[-1][following][0], copies[old.source[arc]][history][0], arc))
                    lm.append(score)
        order = np.argsort([target for target, _, _ in arcs], kind="stable")
        target, source, origin = np.array(arcs, np.int32)[order].T.copy()
        mixed = (1 - self.weight) * old.lm[origin] + self.weight * np.array(lm)[order]
        new = Lattice(
            np.array(frames, np.int32),
            source,
            target,
            old.label[origin],
            old.letters[origin],
            old.visual[origin],
            mixed,
        )
        whole = within_beam(new, new.scores(lm_scale, penalty), np.inf)
        return lattice.rearranged(new.only(whole), origin[whole])

    def _steps(self, wanted: set[tuple[History, str]], ends: bool) -> dict[tuple[History, str], tuple[History, float]]:
        """For each history and word: the next history, and the log probability, with the line's end if it `ends`."""
        gap, remembered = [self.vocabulary.gap] if self.vocabulary.gap else [], max(self.lm.order - 1, 1)
        rows = {
            (history, word): (*history, *gap * bool(history and word), *self.vocabulary.sentence(word).tokens)
            for history, word in wanted
        }
        scores, place = self.lm.token_scores(list(rows.values())).tolist(), 0
        steps: dict[tuple[History, str], tuple[History, float]] = {}
        for (history, word), tokens in rows.items():
            own = scores[place + len(history) : place + len(tokens) + ends]
            if tokens[len(history) :] == (UNKNOWN,):
                own[0] = max(own[0], _UNKNOWN_WORD) + _UNKNOWN_LETTER * len(word)
            steps[history, word] = () if ends else tokens[-remembered:], sum(own)
            place += len(tokens) + 1
        return steps
