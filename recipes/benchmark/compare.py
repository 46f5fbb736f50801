"""Run Kaldi and hmmrec side by side on one thread, and print the ratios. Kaldi's programs must be on PATH."""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import equal_work
import kaldi_features
from commands import run_command
from hmmrec_system import TrainedSystem
from kaldi_system import DIMS, KaldiOptions, KaldiSystem

import hmmrec
from hmmrec.features.measured_line import measure_line
from hmmrec.text.bidi import main_direction

# In language-model units, with the most active states or hypotheses.
KALDI_BEAMS = [(70, 150), (85, 300), (100, 700), (112, 1000), (130, 1500), (160, 2500)]
HMMREC_BEAMS = [(3, 10), (4, 20), (6, 30), (8, 60), (12, 120), (15, 300), (20, 1500)]
# The least that hmmrec can be asked to do: no distorted copies, no transforms, and a character model like Kaldi's.
LEAN = {"copies": 0, "transforms": {"lda": False, "cmllr": False}, "lm": {"unit": "char"}}


def row(work, kaldi, ours, note=""):
    print(f"| {work} | {kaldi:.2f} s | {ours:.2f} s | {kaldi / ours:.1f}x | {note} |", flush=True)


def fastest_runs(theirs, ours):
    """Each side's seconds and CER at its fastest setting that is within 2% of Kaldi's best CER."""
    limit = 1.02 * min(cer for _, cer in theirs)
    return [min((run for run in sweep if run[1] <= limit), default=(float("nan"),) * 2) for sweep in (theirs, ours)]


class Comparison:
    def __init__(self, options):
        self.options, self.work = options, options.work
        self.lines = {
            part: sorted(hmmrec.read_corpus(options.data / f"{part}.tsv"), key=lambda line: line.id)
            for part in ("train", "dev", "test")
        }
        self.transcripts = {line.id: line.text for line in self.lines["train"]}
        self.rtl = main_direction(line.text for line in self.lines["train"]) == "rtl"

    def cer(self, part, texts):
        return hmmrec.score({line.id: line.text for line in self.lines[part]}, texts, self.options.ignore).cer

    def train_kaldi(self, name, front_end):
        """Kaldi on these features, and the acoustic scale that is best on dev. A system in WORK is used as it is."""
        options = self.options
        kaldi = KaldiSystem(
            self.work / name, self.transcripts, KaldiOptions(self.rtl, options.leaves, options.gaussians)
        )
        kaldi.write_language()
        if not (times := kaldi.work / "seconds.json").exists():
            frames_of = front_end()
            for part, lines in self.lines.items():
                kaldi.write_features(part, kaldi_features.with_noise((own.id, frames_of(own.path)) for own in lines))
            kaldi.train()
            kaldi.make_graph()
            seconds = {"training": kaldi.seconds.total() - kaldi.seconds["graph"], "graph": kaldi.seconds["graph"]}
            for part in self.lines:
                kaldi.project(part)
            times.write_text(json.dumps(seconds))
        kaldi.training_seconds, kaldi.graph_seconds = json.loads(times.read_text()).values()
        scales = options.scales
        if len(scales) == 1:
            return kaldi, scales[0]
        return kaldi, min(scales, key=lambda s: self.cer("dev", kaldi.decode("dev", s, 130 * s, 1500)[1]))

    def kaldi(self):
        return self.train_kaldi("kaldi", lambda: kaldi_features.fit(self.lines["train"], self.rtl, self.options.frames))

    def kaldi_errors(self, kaldi, scale):
        return " / ".join(
            f"{self.cer(part, kaldi.decode(part, scale, 130 * scale, 1500)[1]):.2f}" for part in ("dev", "test")
        )

    def speed(self):
        kaldi, scale = self.kaldi()
        theirs = self.sweep("Kaldi", KALDI_BEAMS, lambda beam, active: kaldi.decode("dev", scale, beam * scale, active))
        best = min(cer for _, cer in theirs)
        lean, default = (
            TrainedSystem(self.options.data, self.work / name, config)
            for name, config in (("lean", LEAN), ("model", {}))
        )
        dev = self.lines["dev"]
        front_end, frames = default.features(dev)
        ours = self.sweep(
            "hmmrec", HMMREC_BEAMS, lambda beam, active: default.decode(dev, frames, beam=beam, max_active=active)
        )

        print("\n| Work | Kaldi | hmmrec | Ratio | |\n| --- | --- | --- | --- | --- |")
        gaussians = equal_work.read_gaussians(kaldi)
        *seconds, difference = equal_work.compare_scoring(kaldi, gaussians)
        row(
            "scoring",
            *seconds,
            f"{gaussians.states} states, {len(gaussians.priors)} Gaussians; scores differ by at most {difference:.0e}",
        )
        for name, mixtures in (("Kaldi's", gaussians), ("hmmrec's", default.model.visual.emissions)):
            rate, peak = equal_work.scoring_and_sgemm(mixtures)
            print(f"| scoring {name} Gaussians | | {rate:.0f} GFLOPS | | {rate / peak:.0%} of sgemm's {peak:.0f} |")
        *seconds, agreement = equal_work.compare_alignment(kaldi, gaussians)
        row("forced alignment", *seconds, f"{agreement:.0%} of frames in the same state")
        lean_cer = self.cer("dev", lean.decode(dev, lean.features(dev)[1])[1])
        row(
            "training from features, no copies or transforms",
            kaldi.training_seconds,
            lean.seconds_from_features,
            f"dev CER {best:.2f} against {lean_cer:.2f}",
        )
        row(
            "default training, from images, tuning included",
            kaldi.training_seconds,
            default.seconds,
            "Kaldi's is from features",
        )
        fastest = fastest_runs(theirs, ours)
        row(
            "decoding at equal dev error",
            fastest[0][0],
            fastest[1][0],
            f"CER {fastest[0][1]:.2f} against {fastest[1][1]:.2f}",
        )
        for name, adapt in (("one pass", False), ("with the second pass", True))[
            : 1 + bool(default.model.writer_model)
        ]:
            seconds, texts = default.decode(dev, frames, adapt)
            row(
                f"decoding at hmmrec's defaults, {name}",
                fastest[0][0],
                seconds,
                f"CER {fastest[0][1]:.2f} against {self.cer('dev', texts):.2f}",
            )
        print(
            f"\nhmmrec's front end took {front_end:.2f} s for those {len(dev)} lines. "
            f"Kaldi's graphs took {kaldi.graph_seconds:.0f} s."
        )

    def sweep(self, name, settings, decode):
        print(f"\n| {name}: beam / most active | Seconds | Dev CER |\n| --- | --- | --- |")
        runs = []
        for beam, active in settings:
            seconds, texts = decode(beam, active)
            runs.append((seconds, self.cer("dev", texts)))
            print(f"| {beam} / {active} | {seconds:.2f} | {runs[-1][1]:.2f} |", flush=True)
        return runs

    def commands(self):
        """Run this first: it compiles the kernels, and a child's peak memory starts from its parent's."""
        data, model, line = self.options.data, self.work / "model", self.lines["dev"][0].path
        seconds, megabytes = run_command("-q", "train", data / "train.tsv", model, "--dev", data / "dev.tsv")
        print(f"train, every core: {seconds:.0f} s, {megabytes:.0f} MB at most")
        for name, arguments in (("--help", ["--help"]), ("decode, one line", ["decode", model, line])):
            print(f"{name}: {min(run_command(*arguments)[0] for _ in range(5)):.2f} s")
        with tempfile.TemporaryDirectory() as cache:
            print(f"decode, one line, compiling: {run_command('decode', model, line, NUMBA_CACHE_DIR=cache)[0]:.0f} s")

    def own_features(self):
        """Kaldi on hmmrec's front end, up to its PCA, to tell what the features give from what the engine gives."""
        config = LEAN | {"tune": False, "features": {"components": DIMS}}
        model = TrainedSystem(self.options.data, self.work / "front-end", config).model
        front_end = replace(model.front_end, projections=model.front_end.projections[:1])
        kaldi, scale = self.train_kaldi(
            "kaldi-own", lambda: lambda path: front_end.frames(measure_line(path, model.inventory.direction))
        )
        print(f"Kaldi on hmmrec's features, dev / test CER: {self.kaldi_errors(kaldi, scale)} (acoustic scale {scale})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train.tsv, dev.tsv and test.tsv")
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=["kaldi", "speed", "commands", "own_features"],
        default=["commands", "speed", "own_features"],
    )
    parser.add_argument("--frames", type=float, default=9, help="Kaldi's frames a letter")
    parser.add_argument("--leaves", type=int, default=800, help="Kaldi's")
    parser.add_argument("--gaussians", type=int, default=16000, help="Kaldi's")
    parser.add_argument(
        "--scales", type=float, nargs="+", default=[0.07, 0.1, 0.13, 0.17], help="Kaldi's acoustic scales to try on dev"
    )
    parser.add_argument("--ignore", default="", help="characters that scoring ignores")
    comparison = Comparison(options := parser.parse_args())
    for part in options.parts:
        getattr(comparison, part)()


if __name__ == "__main__":
    main()
