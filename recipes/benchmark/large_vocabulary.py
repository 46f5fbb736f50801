"""200,000 words and a 4-gram in Kaldi and hmmrec: from the ARPA file to the first line, and decoding at equal error.

WORK must hold the two systems that compare.py trained on DATA. Kaldi's programs must be on PATH.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from commands import run_command
from compare import Comparison, fastest_runs, row
from hmmrec_system import HmmrecSystem
from kaldi_system import KaldiOptions, KaldiSystem, to_units
from kaldi_words import KaldiWords

import hmmrec
from hmmrec.files import read_lines
from hmmrec.recognizer.language import arpa_graph

PARTS = ["whole", "pruned", "decoding"]
KALDI_BEAMS = [(85, 300), (100, 700), (130, 1500), (160, 3000), (200, 7000)]
HMMREC_BEAMS = [(15, 15), (20, 30), (25, 60), (30, 120), (40, 300), (40, 1000)]


def generated(transcripts, words=700_000):
    """Lines of made-up words, for a script that has no outside text: each letter follows the two before it."""
    following, generator = defaultdict(list), random.Random(0)
    for word in " ".join(transcripts).split():
        for place, letter in enumerate(f"{word} "):
            following[word[:place][-2:]].append(letter)

    def new_word(word=""):
        while not word.endswith(" "):
            word += generator.choice(following[word[-2:]])
        return word

    return ("".join(new_word() for _ in range(10)) for _ in range(words // 10))


def write_text(source, target, transcripts, kaldi):
    """The transcripts and the outside text, less the words that Kaldi's units cannot spell."""
    units, spellable = set(kaldi.units), {}
    with target.open("w", encoding="utf-8") as file:
        for part in (transcripts, read_lines(source) if source else generated(transcripts)):
            for words in map(str.split, part):
                for word in words:
                    if word not in spellable:
                        spellable[word] = units.issuperset(to_units(word, kaldi.options.rtl) or ["nothing"])
                print(*filter(spellable.get, words), file=file)


def start_up(name, arpa, lexicon, comparison, kaldi, gigabytes):
    work = comparison.work
    for kept in work.glob(f"{arpa.name}.*.compiled"):
        kept.unlink()
    command = ("-q", "decode", work / "model", comparison.lines["dev"][0].path, "--lm", arpa, "--lexicon", lexicon)
    (seconds, megabytes), (again, _) = run_command(*command), run_command(*command)
    theirs = kaldi.make_graph(arpa, gigabytes)
    note = f"{theirs.megabytes:.0f} MB against {megabytes:.0f} MB; hmmrec's later starts take {again:.2f} s"
    row(
        f"{name}, to the first line",
        theirs.seconds,
        seconds,
        note + "; Kaldi ran out of memory" * (not theirs.finished),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("text", type=Path, nargs="?", help="a sentence a line; by default, generated words")
    parser.add_argument("--pruned", type=int, default=600_000, help="n-grams of the model that both sides decode with")
    parser.add_argument("--gigabytes", type=int, default=14, help="the most memory that Kaldi may take")
    parser.add_argument("--scale", type=float, default=0.07, help="Kaldi's acoustic scale")
    parser.add_argument("--ignore", default="")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    comparison = Comparison(options := parser.parse_args())
    work, dev, transcripts = options.work.resolve(), comparison.lines["dev"], comparison.transcripts
    kaldi = KaldiSystem(work / "kaldi", transcripts, KaldiOptions(comparison.rtl, 0, 0))
    kaldi.write_language()
    text, lexicon, whole, pruned = (work / name for name in ("text.txt", "words.txt", "whole.arpa", "pruned.arpa"))
    if not pruned.exists():
        write_text(options.text, text, transcripts.values(), kaldi)
        run_command("lexicon", "build", text, "--unit", "word", "--size", 200_000, "-o", lexicon, "--overwrite")
        run_command("lm", "train", text, "--lexicon", lexicon, "--order", 4, "-o", whole, "--overwrite")
        run_command("lm", "prune", whole, "--size", options.pruned, "-o", pruned)

    kaldi = KaldiWords(kaldi, lexicon)
    print(f"{len(kaldi.tokens) - 1} words")
    print("| Work | Kaldi | hmmrec | Ratio | |\n| --- | --- | --- | --- | --- |")
    if "whole" in options.parts:
        start_up("the whole 4-gram", whole, lexicon, comparison, kaldi, options.gigabytes)
    if "pruned" in options.parts:
        start_up("the pruned one", pruned, lexicon, comparison, kaldi, options.gigabytes)
    if "decoding" in options.parts:  # with the graph that was built last
        recognizer = hmmrec.load(work / "model", lm=pruned, lexicon=lexicon)
        model = replace(recognizer.model, search=recognizer.search)
        ours = HmmrecSystem(model, lambda model: arpa_graph(model, pruned, lexicon))
        frames, scale = ours.features(dev)[1], options.scale
        kaldi_run, our_run = fastest_runs(
            comparison.sweep("Kaldi", KALDI_BEAMS, lambda beam, most: kaldi.decode("dev", scale, beam * scale, most)),
            comparison.sweep(
                "hmmrec", HMMREC_BEAMS, lambda beam, most: ours.decode(dev, frames, beam=beam, max_active=most)
            ),
        )
        row("decoding at equal dev error", kaldi_run[0], our_run[0], f"CER {kaldi_run[1]:.2f} against {our_run[1]:.2f}")
        seconds, texts = ours.decode(dev, frames, adapt=True)
        note = f"CER {kaldi_run[1]:.2f} against {comparison.cer('dev', texts):.2f}"
        row("decoding at hmmrec's defaults", kaldi_run[0], seconds, note)


if __name__ == "__main__":
    main()
