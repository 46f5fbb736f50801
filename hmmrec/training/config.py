"""The options of training, as a TOML file or a mapping gives them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from hmmrec.errors import HmmrecError
from hmmrec.features.lines import FeatureOptions
from hmmrec.features.sequences import SequenceOptions
from hmmrec.files import PathLike, read_toml
from hmmrec.hmm.topology import MAX_HALF
from hmmrec.lexicon.vocabulary import VocabularyOptions
from hmmrec.model.encoding import FAMILIES
from hmmrec.neural.options import FittingOptions, NetworkOptions
from hmmrec.neural.seq2seq.options import Seq2seqOptions
from hmmrec.neural.video.options import VideoOptions
from hmmrec.options import Options, ranged
from hmmrec.search.decoder import SearchOptions
from hmmrec.text.normalisation import Normalisation


@dataclass(frozen=True)
class HmmOptions(Options):
    """None stands for a size that follows the data."""

    states: int | None = ranged(None, 2, 2 * MAX_HALF)
    frames_per_state: float = ranged(1.25, 1, 10)
    context: bool = True
    questions: Literal["both", "visual", "clustered"] = "both"
    classes: str | None = None
    leaves: int | None = ranged(None, 1, 100_000)
    components: int | None = ranged(None, 1, 2_000_000)
    variance_floor: float = ranged(0.3, 1e-3, 1)
    smoothing: float = ranged(0.01, 1e-6, 0.4)
    algorithm: Literal["viterbi", "baum-welch"] = "viterbi"


@dataclass(frozen=True)
class TransformOptions(Options):
    lda: bool = True
    splice: int = ranged(1, 0, 8)
    splice_step: int = ranged(2, 1, 16)
    dimensions: int = ranged(39, 2, 256)
    cmllr: bool = True


@dataclass(frozen=True)
class LmOptions(Options):
    unit: Literal["auto", "char", "word", "morph", "paw"] = "auto"
    order: int | None = ranged(None, 1, 100)
    spell: bool = True
    ngrams: int = ranged(5_000_000, 1000, 2_000_000_000)
    vocabulary: VocabularyOptions = field(default_factory=VocabularyOptions)


@dataclass(frozen=True)
class DiscriminativeOptions(Options):
    gamma: float = ranged(0.3, 1e-3, 10)
    boost: float = ranged(1.5, 0, 10)
    i_smoothing: float = ranged(2.0, 0, 1e9)
    rounds: int | None = ranged(None, 1, 1000)
    passes: int = ranged(4, 1, 1000)
    lm_order: int = ranged(2, 1, 3)
    distortion: float = ranged(1.5, 0, 2)
    beam: float = ranged(15.0, 0.1, 1000)
    max_active: int = ranged(50, 1, 100_000)


@dataclass(frozen=True)
class Config(Options):
    kind: Literal["gaussian", "bernoulli", "tandem", "hybrid", "seq2seq"] = "gaussian"
    criterion: Literal["ml", "mpe", "bmmi", "scst"] = "ml"
    direction: Literal["auto", "ltr", "rtl"] = "auto"
    copies: int | None = ranged(None, 0, 100)
    tune: bool = True
    text: Normalisation = field(default_factory=Normalisation)
    features: FeatureOptions = field(default_factory=FeatureOptions)
    hmm: HmmOptions = field(default_factory=HmmOptions)
    transforms: TransformOptions = field(default_factory=TransformOptions)
    lm: LmOptions = field(default_factory=LmOptions)
    search: SearchOptions = field(default_factory=SearchOptions)
    discriminative: DiscriminativeOptions = field(default_factory=DiscriminativeOptions)
    network: NetworkOptions = field(default_factory=NetworkOptions)
    neural: FittingOptions = field(default_factory=FittingOptions)
    sequences: SequenceOptions = field(default_factory=SequenceOptions)
    video: VideoOptions = field(default_factory=VideoOptions)
    seq2seq: Seq2seqOptions = field(default_factory=Seq2seqOptions)


def first_search(kind: str) -> SearchOptions:
    """Where tuning starts."""
    scale = round(FAMILIES["gaussian" if kind == "seq2seq" else kind].sharpness * SearchOptions.lm_scale, 6)
    return SearchOptions(lm_scale=scale, insertion_penalty=-0.6 if kind == "hybrid" else 0.0)


def config_table(source: PathLike | Mapping[str, Any] | None) -> Mapping[str, Any]:
    """The options that a TOML file sets, checked; a mapping stands for itself."""
    if source is None or isinstance(source, Mapping):
        return source or {}
    table = read_toml(source)
    try:
        options = Config().updated({name: value for name, value in table.items() if name != "cluster"})
    except HmmrecError as error:
        raise HmmrecError(f"{source}: {error}") from error
    if classes := options.hmm.classes:
        table["hmm"]["classes"] = str(Path(source).parent / classes)
    if (beside := Path(source).parent / options.lm.vocabulary.scheme).is_file():
        table.setdefault("lm", {}).setdefault("vocabulary", {})["scheme"] = str(beside)
    if (weights := options.video.weights) and (beside := Path(source).parent / weights).exists():
        table["video"]["weights"] = str(beside)
    if store := options.video.store:
        table["video"]["store"] = str(Path(source).parent / store)
    return table
