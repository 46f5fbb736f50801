"""How many word boundaries from alignment fall in the true gap, give or take 2% of the line's height."""

import argparse
from itertools import pairwise
from pathlib import Path

from PIL import Image

import hmmrec


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("locations", type=Path, help="rows of id<TAB>left-right ..., for a left-to-right script")
    options = parser.parse_args()
    rows = (row.split() for row in options.locations.read_text("utf-8").splitlines())
    truth = {name: [tuple(map(int, word.split("-"))) for word in words] for name, *words in rows}
    lines, hits, gaps = hmmrec.read_corpus(options.corpus), 0, 0
    for line, reading in zip(lines, hmmrec.load(options.model).align_corpus(lines)):
        gaps += len(truth[line.id]) - 1
        if isinstance(reading, hmmrec.Reading) and len(reading.words) == len(truth[line.id]):
            with Image.open(line.path) as image:
                slack = 0.02 * image.height
            for (before, after), (one, other) in zip(pairwise(truth[line.id]), pairwise(reading.words)):
                low, high = sorted((before[1], after[0]))
                hits += all(low - slack <= side <= high + slack for side in (one.right, other.left))
    print(f"{hits / gaps:.1%} of {gaps} boundaries have both words' sides in the true gap")


if __name__ == "__main__":
    main()
