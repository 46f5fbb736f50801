"""IfN/ENIT's sets as tables, the closed list of town names, and the rate of right postcodes.

DATA has a folder for each set, such as set_a, with the images in tif/ or bmp/ and their labels in tru/.
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

from hmmrec.corpus.reading import read_transcripts
from hmmrec.corpus.utterance import Utterance
from hmmrec.export.corpora import write_table
from hmmrec.text.normalisation import Normalisation


def words_of(data, sets):
    """Each image, with its postcode as `region`."""
    for name in sets:
        images = {path.stem: path for kind in ("bmp", "tif") for path in data.glob(f"set_{name}/{kind}/*")}
        if not (labels := sorted(data.glob(f"set_{name}/tru/*.tru"))):
            sys.exit(f"{data} has no set_{name}/tru/*.tru")
        for label in labels:
            found = re.search(r"^LBL:\s*ZIP:(\d+);AW1:([^;]*)", label.read_text("cp1256"), re.MULTILINE)
            if not found or label.stem not in images:
                sys.exit(f"{label}: has no image, or no row LBL: ZIP:...;AW1:...")
            writer = label.stem.partition("_")[0]
            yield Utterance(label.stem, images[label.stem], writer, Normalisation()(found[2]), region=found[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--train", default="abcd", help="the letters of the sets")
    parser.add_argument("--test", default="e")
    parser.add_argument("--score", type=Path, help="hypotheses to score, in place of preparing")
    options = parser.parse_args()
    parts = {part: list(words_of(options.data, getattr(options, part))) for part in ("train", "test")}
    codes = defaultdict(set)
    for word in parts["train"]:
        codes[word.text].add(word.region)
    if options.score:
        read = {line.id: line.text for line in read_transcripts(options.score)}
        right = sum(word.region in codes.get(read.get(word.id), ()) for word in parts["test"])
        print(f"right postcodes: {100 * right / len(parts['test']):.2f}%")
        return
    options.work.mkdir(parents=True, exist_ok=True)
    for part, words in parts.items():
        write_table(words, options.work / f"{part}.tsv", "tsv", overwrite=True)
    (options.work / "names.txt").write_text("".join(f"{name}\t1\n" for name in codes), "utf-8")


if __name__ == "__main__":
    main()
