"""A course: rounds of gradient steps on freshly distorted lines, each followed by a look at dev and a checkpoint."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hmmrec.emissions.posteriors import ScaledPosteriors
from hmmrec.emissions.statistics import Occupancy
from hmmrec.features.store import Shard
from hmmrec.hmm.visual_model import estimate_transitions
from hmmrec.model.record import Model
from hmmrec.training.competitors import weak_language
from hmmrec.training.config import LmOptions
from hmmrec.training.course.examples import Example, distorted, examples_in
from hmmrec.training.course.pace import ROUND_LETTERS, Pace
from hmmrec.training.course.pieces import Pieces, Words
from hmmrec.training.course.progress import Arrays, Progress
from hmmrec.training.course.targets import SEQUENCE, Targets
from hmmrec.training.language_model import build_language
from hmmrec.training.lines import Transcribed, sample
from hmmrec.training.run import Run

if TYPE_CHECKING:
    from hmmrec.neural.fitting import Fitter

log = logging.getLogger(__name__)
_MOVES = ":moves"  # no weight has such a name
_TEXT_LETTERS = 1_000_000
_RAREST = 1e-5  # the share of the frames that a state's prior is at the least
_BATCHES_SORTED = 12  # lines are sorted by length within so many batches
_LONG_LINE = 4_000  # columns; longer lines come in smaller batches


class Course:
    def __init__(
        self, run: Run, start: Model, lines: Sequence[Transcribed], shards: Sequence[Shard], pace: Pace
    ) -> None:
        self._run, self._start, self._shards, self._pace = run, start, shards, pace
        self._texts = [line.text for line in sample(lines, _TEXT_LETTERS)]
        self._weak = weak_language(self._texts, SEQUENCE)
        outside = run.outside(start.inventory)
        self._words = Words([Counter(" ".join(self._texts).split()), *([outside.words] if outside else [])])
        self._groups = math.ceil(sum(int(shard.read("lengths").sum()) for shard in shards) / ROUND_LETTERS)

    def train(self, name: str, judged: bool) -> Model:
        """The start, with its network trained. If `judged`, dev picks a round and may end the course early."""
        from hmmrec.neural.fitting import Fitter

        run, options, start = self._run, self._pace.options, self._start
        checkpoint = run.workspace.folder / f"course-{name}.npz"
        language = build_language("char", self._texts, LmOptions(order=5), None, None) if judged else None
        progress = Progress(1 / self._pace.rounds, {}).resumed(checkpoint)
        model = self._model(progress.latest) if progress.rounds else start
        assert model.network is not None
        fitter = Fitter(model.network, options)
        fitter.restore(progress.optimiser)
        log.info("training on %s, from round %d of %d", fitter.device, progress.rounds + 1, self._pace.rounds)
        while not progress.finished:
            targets = Targets(model, self._pace.method(progress.done), self._weak)
            latest = self._round(fitter, targets, progress)
            model = self._model(latest)
            cer = self._dev_cer(replace(model, language=language)) if language else None
            progress = progress.after_round(latest, fitter.optimiser_state(), cer, options.patience)
            progress.save(checkpoint)
            judgement = "" if cer is None else f": dev CER {cer:.2f}%"
            log.info("round %d, %s, %.0f%% done%s", progress.rounds, targets.method, 100 * progress.done, judgement)
        return self._model(progress.best)

    def _round(self, fitter: "Fitter", targets: Targets, progress: Progress) -> Arrays:
        executor, random = self._run.executor, np.random.default_rng(progress.rounds)
        batches = self._batches(self._lines(progress.rounds, random), random)
        moves = np.zeros(self._start.visual.transitions.shape)

        def teach(examples: Sequence[Example], scores: list[np.ndarray]) -> list[Occupancy]:
            found = list(executor.map(lambda pair: targets(*pair), list(zip(examples, scores))))
            moves[:] += sum(target.moves for target in found)
            return [target.weights for target in found]

        with fitter.working(executor.jobs, progress.rounds):
            for number, (examples, inputs) in enumerate(executor.map(self._distorted, batches, targets.method)):
                rate = self._pace.rate(progress.done + progress.stride * (number + 0.5) / len(batches))
                fitter.step(inputs, partial(teach, examples), rate)
        return {**fitter.network().weights, _MOVES: moves}

    def _lines(self, number: int, random: np.random.Generator) -> list[Example]:
        """A round's lines, from one group of shards. The groups are dealt anew once all have had their turn."""
        epoch, turn = divmod(number, self._groups)
        dealt = np.random.default_rng(epoch).permutation(len(self._shards))[turn :: self._groups]
        pool = [example for shard in dealt for example in examples_in(self._shards[shard])]
        passes = self._pace.letters / self._pace.rounds / sum(len(example.units) - 2 for example in pool)
        order = np.concatenate([random.permutation(len(pool)) for _ in range(math.ceil(passes))])
        lines = [pool[index] for index in order[: math.ceil(passes * len(pool))]]
        if share := self._pace.options.pieces:
            pieces = Pieces(pool, self._start.inventory, self._words)
            lines = [pieces.like(line, random) if random.random() < share else line for line in lines]
        return lines

    def _batches(self, lines: list[Example], random: np.random.Generator) -> list[tuple[list[Example], int]]:
        """Lines of like length, and a seed."""
        size, batches = self._pace.options.batch, list[list[Example]]()
        for start in range(0, len(lines), _BATCHES_SORTED * size):
            batches.append([])
            for line in sorted(lines[start : start + _BATCHES_SORTED * size], key=lambda line: len(line.pixels)):
                if batches[-1] and (len(batches[-1]) + 1) * max(len(line.pixels), _LONG_LINE) > size * _LONG_LINE:
                    batches.append([])
                batches[-1].append(line)
        return [(batches[index], int(random.integers(2**62))) for index in random.permutation(len(batches))]

    def _distorted(self, batch: tuple[list[Example], int]) -> tuple[list[Example], list[np.ndarray]]:
        (canvases, seed), front_end, strength = batch, self._start.front_end, self._pace.options.distortion
        examples = [distorted(line, front_end.options.height, strength, seed + n) for n, line in enumerate(canvases)]
        return examples, [front_end.inputs(example.pixels) for example in examples]

    def _model(self, arrays: Arrays) -> Model:
        start, weights = self._start, dict(arrays)
        visual, moves = start.visual, weights.pop(_MOVES)
        assert start.network is not None and isinstance(visual.emissions, ScaledPosteriors)
        if self._pace.continuing:  # a few lines say nothing of most states
            moves = moves + max(moves.sum(), 1) * visual.emissions.priors[:, None] * visual.transitions
        priors = np.maximum(moves.sum(1) / max(moves.sum(), 1), _RAREST)
        emissions = replace(visual.emissions, priors=(priors / priors.sum()).astype(np.float32))
        visual = replace(
            visual, transitions=estimate_transitions(moves, visual.topology, visual.tree), emissions=emissions
        )
        return replace(
            start, front_end=replace(start.front_end, network=replace(start.network, weights=weights)), visual=visual
        )

    def _dev_cer(self, model: Model) -> float | None:
        dev = self._run.dev_set(model)
        return dev.error_rates(dev.passes(model), dev.quick(dev.quick(model.search)))[1] if dev.lines else None
