"""The lines that training makes its choices on, and their error rates."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hmmrec.corpus.utterance import Skipped
from hmmrec.errors import LineError
from hmmrec.evaluation.error_rates import edit_distance
from hmmrec.model.record import Model
from hmmrec.parallel.executor import Executor
from hmmrec.recognizer.passes import Observation, Passes, by_writer, observe
from hmmrec.search.decoder import Hypothesis, SearchOptions
from hmmrec.search.graph import compile_graph
from hmmrec.training.lines import Lines, Transcribed, sample

_LETTERS_TO_JUDGE = 1_000_000
_QUICK_ACTIVE = 0.5  # choices between settings hardly notice a few more search errors


@dataclass(frozen=True)
class DevSet:
    lines: list[Transcribed]
    observed: list[Observation]
    signs: bool
    ignore: str
    executor: Executor
    fitted: bool = False  # whether the frames of named writers have been through their transforms

    @staticmethod
    def passes(model: Model) -> Passes:
        return Passes(model, compile_graph(model.language, model.inventory))

    @staticmethod
    def quick(options: SearchOptions) -> SearchOptions:
        return replace(options, max_active=max(1, int(_QUICK_ACTIVE * options.max_active)))

    def each[Result](self, work: Callable[[Transcribed, Observation, bool], Result]) -> list[Result]:
        """`work` is told whether the line's frames have been through a writer's transform."""
        fitted = [self.fitted and bool(line.utterance.writer) for line in self.lines]
        tasks = list(zip(self.lines, self.observed, fitted))
        return list(self.executor.map(lambda task: work(*task), tasks, "reading dev"))

    def read[Result](
        self,
        passes: Passes,
        options: SearchOptions,
        use: Callable[[Transcribed, Hypothesis], Result],
        lattice: bool = False,
    ) -> list[Result]:
        """Decode every line, and keep what `use` makes of it."""
        return self.each(lambda line, observed, fitted: use(line, passes.read(observed, options, fitted, lattice)))

    def error_rates(self, passes: Passes, options: SearchOptions) -> tuple[float, float]:
        """WER and CER of the best paths, in percent. Of glosses, both are the WER."""
        return self.rates_of(
            self.read(passes, options, lambda _, found: passes.model.inventory.text_of(found.units).text)
        )

    def rates_of(self, texts: Sequence[str]) -> tuple[float, float]:
        deleted = dict.fromkeys(map(ord, self.ignore))
        pairs = [(line.text, text.translate(deleted).split()) for line, text in zip(self.lines, texts, strict=True)]
        words = sum(edit_distance(truth.split(), read) for truth, read in pairs)
        letters = sum(edit_distance(truth, " ".join(read)) for truth, read in pairs)
        wer = 100 * words / sum(len(truth.split()) for truth, _ in pairs)
        return wer, wer if self.signs else 100 * letters / sum(line.letters for line in self.lines)

    def fitted_to_writers(self, passes: Passes, options: SearchOptions) -> DevSet:
        writers, frames = [line.utterance.writer for line in self.lines], list(self.observed)
        groups = [group for group in by_writer(writers) if writers[group[0]]]
        observed = [[frames[index] for index in group] for group in groups]
        fitted = self.executor.map(partial(passes.fitted, options=options), observed, "adapting")
        for group, group_frames in zip(groups, fitted):
            for index, line_frames in zip(group, group_frames):
                frames[index] = line_frames
        return replace(self, observed=frames, fitted=True)


def read_dev_set(model: Model, dev: Sequence[Transcribed], ignore: str, executor: Executor, skipped: Skipped) -> DevSet:
    def extract(line: Transcribed) -> Observation | LineError:
        try:
            return observe(model, model.load(line.utterance.path))
        except LineError as error:
            return error

    lines, frames = [], []
    for outcome, line in zip(executor.map(extract, dev, "extracting features"), dev):
        if isinstance(outcome, LineError):
            skipped.add(line.utterance, outcome)
        else:
            lines.append(line)
            frames.append(outcome)
    return DevSet(lines, frames, model.inventory.signs, ignore, executor)


def untranscribed_marks(training: Lines, dev: Lines) -> str:
    """Punctuation that training has often and dev never: dev leaves it out by convention, so it is no error."""
    training = sample(training, _LETTERS_TO_JUDGE)
    counts, seen = Counter("".join(line.text for line in training)), {letter for line in dev for letter in line.text}
    share = dev.letters / training.letters
    return "".join(
        mark for mark, count in counts.items() if count * share > 20 and not mark.isalnum() and mark not in seen
    )
