"""Time making lattices and one MPE pass in Kaldi and hmmrec, on one thread, at equal lattice depth.

WORK must hold the two systems that compare.py trains. Kaldi's programs must be on PATH.
"""

import argparse
import re
import resource
import shutil
from functools import partial
from pathlib import Path

from compare import row
from kaldi_system import KaldiOptions, KaldiSystem

import hmmrec
from hmmrec.corpus.utterance import Skipped
from hmmrec.parallel.executor import Executor
from hmmrec.training.competitors import Competitors, competitor_search, weak_language
from hmmrec.training.config import DiscriminativeOptions
from hmmrec.training.criteria import Criterion
from hmmrec.training.extraction import Extraction, shards_in
from hmmrec.training.lines import Lines, evenly, transcribed
from hmmrec.training.passes import Batch

OPTIONS = DiscriminativeOptions()


def cpu_seconds(work):
    def used():
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    start = used()
    work()
    return used() - start


def time_hmmrec(model, lines, chosen, folder):
    """The seconds of the lattices and of a pass, and the depth."""
    folder.mkdir(parents=True, exist_ok=True)
    with Executor(1) as executor:
        Extraction(model.front_end, model.inventory, model.visual.topology).write(chosen, folder, executor, Skipped())
        batches, emissions = [Batch(shard) for shard in shards_in(folder)], model.visual.emissions
        search = competitor_search(
            model, weak_language([line.text for line in lines], model.inventory, OPTIONS), OPTIONS
        )
        criterion = Criterion("mpe", OPTIONS.gamma, OPTIONS.boost, model.search, search.halves)

        contrast = partial(criterion.of_batch, emissions)
        search.write(batches[-1])  # loads the kernels
        contrast(batches[-1])
        making = cpu_seconds(lambda: list(map(search.write, batches)))
        passing = cpu_seconds(lambda: executor.sum(contrast, batches))
    lattices = [Competitors.read(batch.shard).lattice for batch in batches]
    frames = sum(lattice.frames[-1] for lattice in lattices)
    depth = (
        sum((lattice.frames[lattice.target] - lattice.frames[lattice.source]).sum() for lattice in lattices) / frames
    )
    print(f"hmmrec: {emissions.states} states, {len(emissions.priors)} Gaussians, {frames} frames, depth {depth:.1f}")
    return making, passing, depth


class KaldiLattices:
    """The steps of make_denlats.sh and train_mpe.sh, on a copy of the trained system."""

    def __init__(self, kaldi, trained, chosen, options):
        self.kaldi, self.options = kaldi, options
        for name in ("final.mdl", "tree"):
            shutil.copy(trained / name, kaldi.work)
        kaldi.write_language(OPTIONS.lm_order)
        kaldi.make_graph()
        for name, lines in (("ids", chosen), ("few", evenly(chosen, 15))):
            (kaldi.work / name).write_text("".join(f"{line.utterance.id}\n" for line in lines))
        kaldi.run(
            "other",
            f"""subset-feats --include=ids 'ark:{trained}/train.final.ark' ark:all.ark
            subset-feats --include=few ark:all.ark ark:few.ark
            copy-int-vector 'ark:{trained}/ali' ark,t:- | awk 'NR == FNR {{ids[$1]; next}} $1 in ids' ids - |
                copy-int-vector ark:- ark:ali""",
        )

    def make(self, part, lattice_beam):
        options = self.options
        self.kaldi.run(
            "lattices",
            f"""gmm-latgen-faster --acoustic-scale={options.scale} --beam={options.beam} --max-active={options.active} \
            --lattice-beam={lattice_beam} final.mdl HCLG.fst ark:{part}.ark ark:lattices""",
        )

    def measure(self):
        """The lattices' depth and frames."""
        self.kaldi.run("other", "lattice-depth ark:lattices ark:/dev/null 2>depth")
        return map(float, re.search(r"density is (\S+) over (\S+)", (self.kaldi.work / "depth").read_text()).groups())

    def beam_for(self, depth):
        """By bisection on a few lines."""
        low, high = 0, self.options.beam
        for _ in range(5):
            self.make("few", middle := (low + high) / 2)
            low, high = (middle, high) if next(self.measure()) < depth else (low, middle)
        return low

    def one_pass(self):
        self.kaldi.run(
            "pass",
            f"""gmm-rescore-lattice final.mdl ark:lattices ark:all.ark ark:- |
            lattice-to-mpe-post --acoustic-scale={self.options.scale} final.mdl ark:ali ark:- ark:- |
            gmm-acc-stats2 final.mdl ark:all.ark ark:- numerator denominator""",
        )

    def time(self, depth):
        beam = self.beam_for(depth)
        seconds = cpu_seconds(lambda: self.make("all", beam)), cpu_seconds(self.one_pass)
        self.kaldi.run("other", "gmm-info final.mdl >info")
        sizes = dict(re.findall(r"number of (\w+) (\d+)", (self.kaldi.work / "info").read_text()))
        depth, frames = self.measure()
        print(f"Kaldi: {sizes['pdfs']} states, {sizes['gaussians']} Gaussians, {frames:.0f} frames, depth {depth:.1f}")
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with train.tsv")
    parser.add_argument("work", type=Path)
    parser.add_argument("--lines", type=int, default=100)
    parser.add_argument("--scale", type=float, default=0.07, help="Kaldi's acoustic scale")
    # Far narrower than the 13 and 5000 of make_denlats.sh, because hmmrec's search for competitors is narrow too.
    parser.add_argument("--beam", type=float, default=7, help="Kaldi's")
    parser.add_argument("--active", type=int, default=700, help="Kaldi's most active states")
    options = parser.parse_args()
    model, corpus = hmmrec.load(options.work / "model").model, hmmrec.read_corpus(options.data / "train.tsv")
    lines = transcribed(corpus, model.normalisation, False, Skipped())
    chosen = Lines(evenly(lines, options.lines))
    *ours, depth = time_hmmrec(model, lines, chosen, options.work / "mpe" / "features")
    transcripts, rtl = {line.id: line.text for line in corpus}, model.inventory.direction == "rtl"
    kaldi = KaldiSystem(options.work / "mpe", transcripts, KaldiOptions(rtl, 0, 0))
    theirs = KaldiLattices(kaldi, (options.work / "kaldi").resolve(), chosen, options).time(depth)
    print("\n| Work, in CPU time | Kaldi | hmmrec | Ratio | |\n| --- | --- | --- | --- | --- |")
    row("making lattices", theirs[0], ours[0], "hmmrec's includes aligning the reference")
    row("one MPE pass", theirs[1], ours[1])
    row("both", sum(theirs), sum(ours))


if __name__ == "__main__":
    main()
