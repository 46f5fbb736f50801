"""Whether one file of hypotheses has fewer character errors than another: a paired bootstrap over lines."""

import argparse
from pathlib import Path

import numpy as np

import hmmrec
from hmmrec.evaluation.error_rates import edit_distance
from hmmrec.text.normalisation import Normalisation


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "before", "after"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--ignore", default="")
    options = parser.parse_args()
    lines, deleted = hmmrec.read_corpus(options.corpus), dict.fromkeys(map(ord, options.ignore))

    def errors(path):
        read = dict(row.split("\t") for row in path.read_text("utf-8").splitlines())
        pairs = ((line.text, read.get(line.id, "")) for line in lines)
        return np.array([edit_distance(*(Normalisation()(text.translate(deleted)) for text in pair)) for pair in pairs])

    before, after = errors(options.before), errors(options.after)
    samples = np.random.default_rng(0).integers(len(lines), size=(10_000, len(lines)))
    low, high = np.percentile(1 - after[samples].sum(1) / before[samples].sum(1), [2.5, 97.5])
    print(f"{1 - after.sum() / before.sum():.1%} fewer errors (95% interval {low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
