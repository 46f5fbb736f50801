"""How large a model a corpus can carry."""

from dataclasses import dataclass

import numpy as np

from hmmrec.training.config import Config

# The early stages only have to find alignments and a projection, and so many letters are plenty for that.
BOOTSTRAP_LETTERS = 100_000
_LETTERS_WITH_COPIES, _MOST_COPIES = 600_000, 12
# For a corpus of _REFERENCE_LETTERS; both grow with the data, but more slowly.
_REFERENCE_LETTERS, _SPLITS, _COMPONENTS, _GROWTH = 70_000, 200, 14_000, 0.7
_SIGN_COMPONENTS = 1_000  # signers are few, and more components only learn them by heart


@dataclass(frozen=True)
class Sizes:
    copies: int
    splits: int  # tied states beyond one a slot
    components: int
    bootstrap_components: int


def sizes_for(letters: int, config: Config, signs: bool = False) -> Sizes:
    copies = (
        int(np.clip(round(_LETTERS_WITH_COPIES / letters) - 1, 0, _MOST_COPIES))
        if config.copies is None
        else config.copies
    )
    # A distorted copy is worth less than a real line.
    data = letters * np.sqrt(1 + copies) / _REFERENCE_LETTERS
    splits = int(min(_SPLITS * data**_GROWTH, 12_000))
    components = config.hmm.components or int(
        min((_SIGN_COMPONENTS if signs else _COMPONENTS) * data**_GROWTH, 500_000)
    )
    return Sizes(
        copies,
        splits,
        components,
        min(components, int(2000 * (min(letters, BOOTSTRAP_LETTERS) / _REFERENCE_LETTERS) ** 0.5)),
    )
