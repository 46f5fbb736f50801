"""The stages of hybrid and tandem models."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.errors import LineError
from hmmrec.hmm.tree import Tree
from hmmrec.hmm.visual_model import VisualModel, estimate_transitions
from hmmrec.model.record import Model
from hmmrec.neural.network import Network
from hmmrec.recognizer.recognizer import Recognizer
from hmmrec.training.borrowing import taught_by, topology_from
from hmmrec.training.config import first_search
from hmmrec.training.course.examples import Canvases
from hmmrec.training.course.hybrid import HybridCourse
from hmmrec.training.course.lessons import Lessons
from hmmrec.training.course.pace import Pace
from hmmrec.training.extraction import shards_in
from hmmrec.training.front_ends import with_options, with_pca
from hmmrec.training.lines import Lines, Transcribed
from hmmrec.training.run import Run
from hmmrec.training.unit_choice import language_of

log = logging.getLogger(__name__)
_FIRST_ALPHA = 0.5
# Of the length of a first course on the same lines.
_ADAPTING_SHARE, _SELF_TRAINING_SHARE, _HELD_OUT_SHARE = 0.3, 0.4, 0.1


def train(run: Run, teacher: Model) -> Model:
    """A hybrid model, from the alignments of any other."""
    config, lines = run.config, run.job.lines
    topology = topology_from(run, teacher, config.network.stride * config.neural.frames_per_state)
    states = len(topology.unit_of_slot)
    tree = Tree.without_context(states, len(topology.lengths))
    transitions = estimate_transitions(np.zeros((states, 3)), topology, tree)
    visual = VisualModel(topology, tree, transitions, ScaledPosteriors(np.full(states, 1 / states), _FIRST_ALPHA))
    front_end = with_options(run, teacher.front_end)
    inputs = (front_end.windows(front_end.blank) if config.network.front != "conv" else front_end.blank).shape[1]
    front_end = replace(front_end, network=Network(config.network, inputs, states).untrained(config.neural.seed))
    model = Model(config.text, teacher.inventory, front_end, visual, teacher.language, first_search("hybrid"), False)
    store(run, "lines", lines, model, teacher)
    return _course(run, model, lines, ["lines"], Pace.of(run, lines))


def adapt(run: Run, model: Model) -> Model:
    lines = run.job.lines
    store(run, "lines", lines, model, model)
    return _course(run, model, lines, ["lines"], Pace.of(run, lines, _ADAPTING_SHARE, True))


def self_train(run: Run, model: Model) -> Model:
    """Go on with the untranscribed lines that the model reads with confidence, and with the transcribed ones."""
    unread = run.job.untranscribed

    def confident() -> Iterator[Transcribed]:
        for reading, line in zip(Recognizer(model).readings(unread, run.executor), unread):
            if isinstance(reading, LineError):
                run.skipped.add(line, reading)
            elif reading.text and (reading.confidence or 0) >= run.config.neural.confidence:
                yield Transcribed(line, reading.text, len(model.inventory.letters_of(reading.text)))

    sure = Lines(confident())
    log.info("%d of the %d untranscribed lines reach neural.confidence", len(sure), len(unread))
    if not sure:
        return model
    store(run, "lines-read", sure, model, model)
    pace = Pace.of(run, run.job.lines + sure, continuing=True).shortened(_SELF_TRAINING_SHARE)
    model = _course(run, model, run.job.lines, ["lines", "lines-read"], pace)
    return replace(model, training=model.training | {"self-trained": f"on {len(sure)} model-labelled lines"})


def held_out_lines(run: Run, model: Model) -> Model:
    """Small corpora cannot spare the lines that tuning used."""
    lines, names = run.job.all_lines, ["lines", "lines-read", "lines-held-out"]
    store(run, names[-1], run.job.dev, model, model)
    pace = Pace.of(run, lines, continuing=True).shortened(_HELD_OUT_SHARE)
    model = _course(run, model, lines, names, pace, judged=False)
    return replace(model, language=language_of(run, model.language.unit, lines, model.inventory))


def tandem(run: Run, hybrid: Model) -> Model:
    """A first model of mixtures over the network's features."""
    assert hybrid.network is not None
    front_end = replace(hybrid.front_end, network=replace(hybrid.network, output=run.config.neural.tandem))
    front_end = with_pca(run, front_end, hybrid.inventory.direction)
    model = taught_by(run, hybrid, front_end, hybrid.visual.topology)
    return replace(model, second_pass=run.config.transforms.cmllr, training={})


def store(run: Run, name: str, lines: Lines, model: Model, teacher: Model) -> None:
    run.extract(name, lines, Canvases(model.front_end, model.inventory, model.visual.topology, teacher=teacher))


def _course(run: Run, model: Model, lines: Lines, stored: Sequence[str], pace: Pace, judged: bool = True) -> Model:
    """The course has a search and an alpha of its own, so that what the user or tuning sets does not steer it."""
    assert isinstance(model.visual.emissions, ScaledPosteriors)
    start = replace(model, search=first_search("hybrid")).with_alpha(_FIRST_ALPHA)
    lessons = Lessons(run, start, lines, shards_in(*map(run.workspace.features, stored)), pace)
    trained = HybridCourse(run, start, lessons, pace).train(stored[-1], judged and bool(run.job.dev))
    alpha = model.visual.emissions.alpha if run.config.neural.alpha is None else run.config.neural.alpha
    search = model.search if pace.continuing else run.config.search
    return replace(trained, search=search, training=model.training | {"criterion": pace.method(1)}).with_alpha(alpha)
