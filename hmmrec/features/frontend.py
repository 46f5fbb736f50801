"""What every front end does: from a source to frames, and from frames back to the source."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np

from hmmrec.features.projection import Projection
from hmmrec.options import Options
from hmmrec.text.bidi import Direction

MAX_FRAMES = 20_000


class FrameNetwork(Protocol):
    """From the normalised line, or from its windows, to one vector for every `stride` frames."""

    @property
    def stride(self) -> int: ...

    @property
    def reads_windows(self) -> bool: ...

    def __call__(self, inputs: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, kw_only=True)
class FrontEnd[Source](ABC):
    """A source is loaded and normalised into *columns*. They go through the windows or the network, and then through
    the projections.
    """

    columns_a_window: ClassVar[int]
    projections: tuple[Projection, ...] = ()
    network: FrameNetwork | None = None

    if TYPE_CHECKING:

        @property
        def options(self) -> Options: ...

    @property
    def stride(self) -> int:
        return self.network.stride if self.network else 1

    @property
    def columns_a_frame(self) -> int:
        """How many columns one feature vector stands for."""
        return self.columns_a_window * self.stride

    def frames(self, source: Source) -> np.ndarray:
        return self.features(self.normalised(source))

    def features(self, normalised: np.ndarray) -> np.ndarray:
        frames = self.network(self.inputs(normalised)) if self.network else self.inputs(normalised)
        for projection in self.projections:
            frames = projection(frames)
        return frames

    def inputs(self, normalised: np.ndarray) -> np.ndarray:
        """What the network reads, or else the first projection."""
        return normalised if self.network and not self.network.reads_windows else self.windows(normalised)

    @property
    @abstractmethod
    def blank(self) -> np.ndarray:
        """A few normalised columns that show nothing."""

    @property
    @abstractmethod
    def windows_a_unit(self) -> float:
        """On average, gaps included."""

    @abstractmethod
    def load(self, given: Any, direction: Direction) -> Source:
        """The steps that need no fitting. Raises LineError."""

    def is_blank(self, source: Source) -> bool:
        return False

    @abstractmethod
    def normalised(self, source: Source) -> np.ndarray: ...

    @abstractmethod
    def windows(self, normalised: np.ndarray) -> np.ndarray:
        """A row for each frame, before any network or projection."""

    @abstractmethod
    def finer(self, factor: float) -> Self:
        """With that many times as many frames."""

    @abstractmethod
    def copies(self, source: Source, count: int, random: np.random.Generator, strength: float) -> Iterator[np.ndarray]:
        """The normalised source, as other people might have made it."""

    @abstractmethod
    def canvas(self, source: Source) -> np.ndarray:
        """The normalised source in a compact form, with room for `from_canvas`."""

    @abstractmethod
    def from_canvas(
        self, canvas: np.ndarray, random: np.random.Generator, strength: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """A distorted copy, and where in the canvas each of its columns lay."""

    @abstractmethod
    def boxes(self, source: Source, bounds: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """Left, right, top and bottom of the units that start at the frames `bounds`; `gaps` marks the gaps."""

    @abstractmethod
    def extent(self, source: Source) -> tuple[int, int]:
        """The source's width and height, in the terms of `boxes`."""
