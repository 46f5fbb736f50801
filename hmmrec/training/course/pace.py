"""How long a network trains, and with which rate and targets at each point."""

import math
from dataclasses import dataclass, replace

from hmmrec.neural.options import FittingOptions
from hmmrec.training.course.targets import Method
from hmmrec.training.lines import Lines
from hmmrec.training.run import Run

ROUND_LETTERS = 200_000  # at the most, which bounds the memory and what a stop can cost
_FEWEST_ROUNDS, _LEAST_ROUND_LETTERS = 10, 2_000
# A corpus of so many letters is seen so often; a larger one less often, by that power, but for longer.
_OF_LINES, _OF_SIGNS, _MOST_EPOCHS = (80_000, 50, 0.65), (10_000, 40, 0.3), 200
_WARM_UP, _COOL_DOWN = 0.04, 0.7
_REALIGN_FROM, _SEQUENCE_FROM = 0.1, 0.5
_FRAMEWISE_STEPS = 150  # a network that realigns before it knows the letters settles on nonsense
_CONTINUING_RATE = 0.3


def rate_share(progress: float) -> float:
    """Of the peak rate."""
    return min(progress / _WARM_UP, 1, (1 - progress) / _COOL_DOWN)


@dataclass(frozen=True)
class Pace:
    """Progress runs from 0 to 1."""

    options: FittingOptions
    letters: float  # to see in all
    letters_a_line: float
    continuing: bool = False  # whether the network has been trained before

    @classmethod
    def of(cls, run: Run, lines: Lines, share: float = 1, continuing: bool = False) -> Pace:
        """`share` is of the length that the lines call for, unless the options set one."""
        (reference, usual, fall), letters = _OF_SIGNS if run.job.signs else _OF_LINES, lines.letters
        options, epochs = run.config.neural, min(max(usual * (reference / letters) ** fall, 1), _MOST_EPOCHS)
        return cls(options, letters * (options.epochs or share * epochs), letters / len(lines), continuing)

    @property
    def rounds(self) -> int:
        fewest = min(_FEWEST_ROUNDS, math.ceil(self.letters / _LEAST_ROUND_LETTERS))
        return max(math.ceil(self.letters / ROUND_LETTERS), fewest)

    @property
    def peak_rate(self) -> float:
        return self.options.learning_rate * (_CONTINUING_RATE if self.continuing else 1)

    def shortened(self, share: float) -> Pace:
        return replace(self, letters=share * self.letters)

    def method(self, progress: float) -> Method:
        progress += 1e-9
        if (
            not self.continuing
            and progress * self.letters < _FRAMEWISE_STEPS * self.options.batch * self.letters_a_line
        ):
            return "framewise"
        if self.options.sequence != "none" and progress >= _SEQUENCE_FROM:
            return self.options.sequence
        return "full sum" if self.options.realign and (self.continuing or progress >= _REALIGN_FROM) else "framewise"
