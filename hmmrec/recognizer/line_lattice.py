"""One line's lattice, with the model's alphabet and weights: what users get to ask questions of."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from typing import IO

import numpy as np

from hmmrec.lattice.nbest import best_sequences
from hmmrec.lattice.oracle import oracle_errors
from hmmrec.lattice.paths import best_path, within_beam
from hmmrec.lattice.posteriors import Posteriors, gains, posteriors_of
from hmmrec.lattice.rescoring import Rescorer
from hmmrec.lattice.words import NO_WORD, WordLattice, words_of
from hmmrec.search.decoder import Hypothesis, SearchOptions
from hmmrec.text.units import MARGIN, SPACE, Inventory

_POSTERIOR_SCALE = 0.75  # of scores in the language model's units
_SECONDS_A_FRAME = 0.01  # by HTK's habit


@dataclass(frozen=True)
class Alternative:
    """`score` is how far this text lies below the best, in the terms that chose that one."""

    text: str
    score: float


@dataclass(frozen=True)
class LineLattice:
    lattice: WordLattice
    inventory: Inventory
    options: SearchOptions
    boxes: np.ndarray | None = None  # each frame's left, right, top and bottom in the source image

    @classmethod
    def of(cls, found: Hypothesis, inventory: Inventory, options: SearchOptions) -> LineLattice:
        beam = options.lm_scale * options.lattice_beam
        return cls(words_of(found.lattice.arcs, options.lm_scale, options.insertion_penalty, beam), inventory, options)

    @cached_property
    def scores(self) -> np.ndarray:
        """Of the arcs, in the language model's units."""
        return self.lattice.arcs.scores(self.options.lm_scale, self.options.insertion_penalty) / self.options.lm_scale

    @cached_property
    def posteriors(self) -> Posteriors:
        return posteriors_of(self.lattice, _POSTERIOR_SCALE * self.scores, self.inventory.letter_of_unit)

    @cached_property
    def path(self) -> np.ndarray:
        """The arcs of the line's reading."""
        return best_path(self.lattice.arcs, self._merits)

    @cached_property
    def words(self) -> list[str]:
        """The text of each label."""
        labels, arcs = np.unique(self.lattice.arcs.label, return_index=True)
        words = [""] * (labels[-1] + 1)
        for label, arc in zip(labels.tolist(), arcs.tolist()):
            words[label] = self.inventory.text_of(self.lattice.spelling(arc)).text
        return words

    @property
    def text(self) -> str:
        return self._text_of(self.path)

    def nbest(self, count: int) -> list[Alternative]:
        """Up to that many different texts, the line's reading first."""
        found = list(islice(best_sequences(self.lattice.arcs, self._merits, NO_WORD), count))
        return [Alternative(self._text_of(arcs), score - found[0][0]) for score, arcs in found]

    def pruned(self, beam: float) -> LineLattice:
        """With the paths at most `beam` below the best, in the language model's units."""
        kept = within_beam(self.lattice.arcs, self.scores, beam)
        return replace(self, lattice=self.lattice.rearranged(self.lattice.arcs.only(kept), kept))

    def rescored(self, rescorer: Rescorer) -> LineLattice:
        weights = self.options.lm_scale, self.options.insertion_penalty
        return replace(self, lattice=rescorer(self.lattice, self.words, *weights)).pruned(self.options.lattice_beam)

    def oracle_errors(self, text: str, ignore: str = "") -> tuple[int, int]:
        """The fewest word errors, and the fewest character errors, of any path. `ignore` deletes characters."""
        inventory, arcs, units, deleted = (
            self.inventory,
            self.lattice.arcs,
            self.lattice.units,
            dict.fromkeys(map(ord, ignore)),
        )
        scanned = [kept for letter in inventory.scanned(text) if (kept := letter.translate(deleted))]
        wanted = [inventory.logical(list(word)).text for gap, word in groupby(scanned, " ".__eq__) if not gap]
        letters = [""] * SPACE + [unit.letter.translate(deleted) for unit in inventory.units[SPACE:]]
        words = [word.translate(deleted) for word in self.words]
        return oracle_errors(arcs, words, wanted), oracle_errors(units, letters, scanned)

    def write_slf(self, file: IO[str], name: str) -> None:
        """In HTK's Standard Lattice Format. Time runs in scan order, and `d=` has the units with their durations."""
        lattice, arcs, units, options = self.lattice, self.lattice.arcs, self.lattice.units, self.options
        file.write(f"VERSION=1.0\nUTTERANCE={_escaped(name)}\nlmscale={options.lm_scale:g} wdpenalty=0\n")
        file.write(f"N={len(arcs.frames)} L={len(arcs.label)}\n")
        file.writelines(f"I={node} t={frame * _SECONDS_A_FRAME:.2f}\n" for node, frame in enumerate(arcs.frames))
        names = ["margin"] * SPACE
        names += ["".join(f"u{ord(char):04X}" for char in unit.letter) for unit in self.inventory.units[SPACE:]]
        seconds = (units.frames[units.target] - units.frames[units.source]) * _SECONDS_A_FRAME
        parts = [f"{names[unit]},{length:.2f}:" for unit, length in zip(units.label.tolist(), seconds.tolist())]
        visual = arcs.visual - options.lm_scale * options.insertion_penalty * arcs.letters
        for arc, inner in enumerate(np.split(lattice.inner, lattice.first[1:-1])):
            word = _escaped(self.words[arcs.label[arc]]) or "!NULL"
            file.write(f"J={arc} S={arcs.source[arc]} E={arcs.target[arc]} W={word} a={visual[arc]:.3f} ")
            file.write(
                f"l={arcs.lm[arc]:.4f} p={self.posteriors.arcs[arc]:.3g} d=:{''.join(parts[i] for i in inner)}\n"
            )

    @property
    def _merits(self) -> np.ndarray:
        return gains(self.lattice, self.posteriors) if self.options.mbr else self.scores

    def _text_of(self, arcs: np.ndarray) -> str:
        units = self.lattice.units.label[self.lattice.unit_arcs(arcs)]
        return " ".join(self.inventory.text_of(units[units != MARGIN].tolist()).text.split())


def _escaped(text: str) -> str:
    return re.sub(r"""[\s\\]|^["'!]""", r"\\\g<0>", text)
