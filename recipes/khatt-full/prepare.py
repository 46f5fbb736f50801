"""KHATT's line images as tables.

DATA holds NAME.tif and NAME.txt, in Windows-1256, below folders whose names start with train, valid and test.
"""

import argparse
import sys
from pathlib import Path

from hmmrec.corpus.utterance import Utterance
from hmmrec.export.corpora import write_table

FOLDERS = {"train": "train", "dev": "valid", "test": "test"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    texts = {path.stem: path for path in options.data.rglob("AHTD*.txt")}
    images = [path for path in sorted(options.data.rglob("AHTD*.tif")) if path.stem in texts]
    options.work.mkdir(parents=True, exist_ok=True)
    for part, start in FOLDERS.items():
        own = [
            path
            for path in images
            if any(name.lower().startswith(start) for name in path.relative_to(options.data).parts)
        ]
        if not own:
            sys.exit(f"{options.data} has no transcribed AHTD*.tif below a folder {start}*")
        lines = (
            Utterance(path.stem, path, path.stem.partition("_")[0], texts[path.stem].read_text("cp1256"))
            for path in own
        )
        write_table(lines, options.work / f"{part}.tsv", "tsv", overwrite=True)


if __name__ == "__main__":
    main()
