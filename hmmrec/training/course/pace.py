"""How long a network trains, and with which rate and targets at each point."""

import math
from dataclasses import dataclass

from hmmrec.neural.options import FittingOptions
from hmmrec.training.course.targets import Method

ROUND_LETTERS = 200_000  # at the most, which bounds the memory and what a stop can cost
_FEWEST_ROUNDS, _LEAST_ROUND_LETTERS = 10, 2_000
# A corpus of _REFERENCE_LETTERS is seen so often; a larger one less often, but for longer.
_REFERENCE_LETTERS, _EPOCHS, _MOST_EPOCHS = 80_000, 60, 200
_WARM_UP, _COOL_DOWN = 0.04, 0.7
_REALIGN_FROM, _SEQUENCE_FROM = 0.1, 0.5
_CONTINUING_RATE = 0.3


@dataclass(frozen=True)
class Pace:
    """Progress runs from 0 to 1."""

    options: FittingOptions
    letters: float  # to see in all
    continuing: bool = False  # whether the network has been trained before

    @classmethod
    def of_corpus(cls, options: FittingOptions, letters: int, share: float = 1, continuing: bool = False) -> "Pace":
        epochs = min(max(_EPOCHS * math.sqrt(_REFERENCE_LETTERS / letters), 1), _MOST_EPOCHS)
        return cls(options, letters * (options.epochs or share * epochs), continuing)

    @property
    def rounds(self) -> int:
        fewest = min(_FEWEST_ROUNDS, math.ceil(self.letters / _LEAST_ROUND_LETTERS))
        return max(math.ceil(self.letters / ROUND_LETTERS), fewest)

    def rate(self, progress: float) -> float:
        peak = self.options.learning_rate * (_CONTINUING_RATE if self.continuing else 1)
        return peak * min(progress / _WARM_UP, 1, (1 - progress) / _COOL_DOWN)

    def method(self, progress: float) -> Method:
        progress += 1e-9
        if self.options.sequence != "none" and progress >= _SEQUENCE_FROM:
            return self.options.sequence
        return "full sum" if self.options.realign and (self.continuing or progress >= _REALIGN_FROM) else "framewise"
