"""How large a model a corpus can carry."""

from dataclasses import dataclass

import numpy as np

from hmmrec.training.config import Config

# The early stages only have to find alignments and a projection, and so many letters are plenty for that.
BOOTSTRAP_LETTERS = 100_000
_LETTERS_WITH_COPIES, _MOST_COPIES = 600_000, 12


@dataclass(frozen=True)
class Sizes:
    copies: int
    leaves: int
    components: int
    bootstrap_components: int


def sizes_for(letters: int, config: Config) -> Sizes:
    copies = int(np.clip(round(_LETTERS_WITH_COPIES / letters) - 1, 0, _MOST_COPIES)) if config.copies is None else config.copies
    # A distorted copy is worth less than a real line.
    data = letters * np.sqrt(1 + copies) / 70_000
    leaves = config.hmm.leaves or int(min(1500 * data**0.35, 12_000))
    components = config.hmm.components or int(min(12_000 * data**0.7, 500_000))
    return Sizes(copies, leaves, components, min(components, int(2000 * (min(letters, BOOTSTRAP_LETTERS) / 70_000) ** 0.5)))
