"""hmmrec's side of the benchmark, on one thread."""

import logging
import time
from dataclasses import replace

import hmmrec
from hmmrec.recognizer.language import own_graph
from hmmrec.recognizer.passes import Passes, by_writer, observe


class _Timings(logging.Handler):
    def __init__(self):
        super().__init__()
        self.seconds = {}

    def emit(self, record):
        if record.msg == "%s took %.1f s":
            self.seconds[record.args[0]] = record.args[1]


class HmmrecSystem:
    def __init__(self, model, graph_of=own_graph):
        self.model, self.graph_of = model, graph_of

    def features(self, lines):
        """The seconds that the front end took, and each line's frames."""
        start, model = time.perf_counter(), self.model
        frames = [observe(model, model.load(line.path)) for line in lines]
        return time.perf_counter() - start, frames

    def decode(self, lines, frames, adapt=False, **changes):
        """The seconds that it took from features, building the search network included, and the texts by id."""
        start, model, texts = time.perf_counter(), self.model, {}
        passes = Passes(model, self.graph_of(model))
        for group in by_writer([line.writer for line in lines]):
            found = passes.decode([frames[index] for index in group], replace(model.search, **changes), adapt)
            texts |= {
                lines[index].id: model.inventory.text_of(hypothesis.units).text
                for index, hypothesis in zip(group, found)
            }
        return time.perf_counter() - start, texts


class TrainedSystem(HmmrecSystem):
    def __init__(self, data, folder, config):
        log, timings, start = logging.getLogger("hmmrec"), _Timings(), time.perf_counter()
        log.setLevel(logging.DEBUG)
        log.addHandler(timings)
        super().__init__(hmmrec.train(data / "train.tsv", folder, dev=data / "dev.tsv", config=config, jobs=1).model)
        log.removeHandler(timings)
        self.seconds = time.perf_counter() - start
        # Kaldi's training time leaves out its features and its search for a scale too.
        apart = ("extracting", "fitting the front end", "tuning", "pictures")
        self.seconds_from_features = self.seconds - sum(
            s for name, s in timings.seconds.items() if name.startswith(apart)
        )
