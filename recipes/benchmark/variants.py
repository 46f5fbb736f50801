"""Train variants of the visual model on each corpus, and print their test CER with 95% intervals."""

import argparse
from pathlib import Path

import hmmrec

# Every row is trained with no distorted copies and no transforms, so that the rows differ in one thing.
BASE = {"copies": 0, "transforms": {"lda": False, "cmllr": False}, "lm": {"unit": "char"}}
PIXELS = {"values": "pixels", "moments": False}
FIXED = PIXELS | {"reposition": "none"}
VARIANTS = {
    "Gaussian, pixels, no repositioning": {"features": FIXED},
    "Gaussian, pixels, repositioned": {"features": PIXELS},
    "Bernoulli, pixels, no repositioning": {"kind": "bernoulli", "features": FIXED},
    "Bernoulli, pixels, repositioned": {"kind": "bernoulli", "features": PIXELS},
    "Gaussian, edges, no repositioning": {"features": {"reposition": "none", "moments": False}},
    "Gaussian, edges, repositioned": {"features": {"moments": False}},
    "Bernoulli, default front end": {"kind": "bernoulli"},
    "Gaussian, default front end, CART": {},
    "the same, context-independent": {"hmm": {"context": False}},
    "the same, visual questions only": {"hmm": {"questions": "visual"}},
    "the same, clustered questions only": {"hmm": {"questions": "clustered"}},
}


def measure(data, folder, config, ignore, jobs):
    recognizer = hmmrec.train(data / "train.tsv", folder, dev=data / "dev.tsv", config=BASE | config, jobs=jobs)
    lines = hmmrec.read_corpus(data / "test.tsv")
    outcomes = zip(lines, recognizer.recognize_corpus(lines, jobs))
    texts = {line.id: outcome.text for line, outcome in outcomes if isinstance(outcome, hmmrec.Reading)}
    rate = hmmrec.score(data / "test.tsv", texts, ignore).characters
    return f"{rate.rate:.2f} ({rate.interval[0]:.2f} to {rate.interval[1]:.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("work", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["khatt", "saintgall"])
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print(f"| Model | {' | '.join(options.corpora)} |\n|{' --- |' * (1 + len(options.corpora))}")
    for number, (name, config) in enumerate(VARIANTS.items()):
        cells = (
            measure(
                options.data / corpus,
                options.work / f"{corpus}-{number}",
                config,
                "." * (corpus == "saintgall"),
                options.jobs,
            )
            for corpus in options.corpora
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
