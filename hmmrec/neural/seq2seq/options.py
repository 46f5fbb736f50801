"""The Transformer's shape, which its model keeps, and how it is trained."""

from dataclasses import dataclass

from hmmrec.neural.options import NetworkOptions
from hmmrec.options import Options, ranged


@dataclass(frozen=True)
class TranslatorOptions(Options):
    encoder: str = "transformer"
    width: int = ranged(128, 8, 2048)
    layers: int = ranged(2, 1, 24)
    decoder_layers: int = ranged(2, 1, 24)
    dropout: float = ranged(0.3, 0, 0.9)
    step: int = ranged(4, 1, 16)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.of_encoder  # noqa: B018 - for its checks

    @property
    def of_encoder(self) -> NetworkOptions:
        sizes = {"width": self.width, "layers": self.layers, "step": self.step, "stride": 1}
        return NetworkOptions(self.encoder, "pooled", dropout=self.dropout, **sizes)


@dataclass(frozen=True)
class Seq2seqOptions(TranslatorOptions):
    smoothing: float = ranged(0.2, 0, 0.9)
    alignment: float = ranged(1.0, 0, 100)
    samples: int = ranged(1, 1, 256)
