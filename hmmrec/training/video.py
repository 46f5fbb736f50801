"""The stages of the video network: where it starts, and learning from the HMM's alignment."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from hmmrec.corpus.recordings import is_video
from hmmrec.errors import HmmrecError, LineError
from hmmrec.hmm.alignment import align_units
from hmmrec.model.folder import load_model
from hmmrec.model.record import Model
from hmmrec.neural.seq2seq.translator import tokens_of
from hmmrec.neural.video.network import ClipNetwork
from hmmrec.neural.video.options import CLIP_STRIDE, ClipOptions, VideoOptions
from hmmrec.training import stages
from hmmrec.training.course.clips import ClipCourse, LabelledVideo
from hmmrec.training.lines import Transcribed
from hmmrec.training.run import Run
lazy from hmmrec.neural.video.pretrained import pretrained

log = logging.getLogger(__name__)


def first_model(run: Run, _: Model | None) -> Model:
    return stages.flat_start(run, None, _first_network(run.config.video))


def next_model(run: Run, model: Model, number: int) -> Model:
    """The network learns the model's labels, and a new model starts on its features."""
    videos = list(filter(None, run.executor.map(partial(_labelled, model), run.job.lines, "labelling clips")))
    if not videos:
        raise HmmrecError("no video could be aligned with its transcript")
    return stages.flat_start(run, None, ClipCourse(run, model, videos).train(f"clips-{number}", False).video)


def _first_network(options: VideoOptions) -> ClipNetwork:
    shape = options.only(ClipOptions)
    if options.weights is None:
        log.warning("the video network starts from random weights; video.weights gives it a far better start")
        return ClipNetwork(shape).untrained()
    if not Path(options.weights).is_dir():
        return pretrained(options.weights, shape)
    if (network := load_model(options.weights).video) is None or network.options.width != options.width:
        raise HmmrecError(f"the model {options.weights} has no video network of video.width {options.width}")
    return ClipNetwork(shape, network.pool, weights=network.weights)


def _labelled(model: Model, line: Transcribed) -> LabelledVideo | None:
    """All clips of an isolated sign have its gloss."""
    units = model.inventory.units_of(line.text)
    try:
        recording = model.load(line.utterance.path)
        places = align_units(model.visual, model.front_end.frames(recording), units).places
    except LineError:
        return None  # it is named when its features are wanted
    rows = np.arange(CLIP_STRIDE * (len(recording.rows) - 1) + 1) / CLIP_STRIDE + 0.5
    places = (
        places[(rows * len(places) / len(recording.rows)).astype(int)] if len(units) > 3 else np.ones_like(rows, int)
    )
    return LabelledVideo(line.utterance.path, tokens_of(units[places])) if is_video(line.utterance.path) else None
