"""IAM's lines as tables.

DATA holds ascii/lines.txt, ascii/forms.txt, the images below lines/, and the lists of the writer-independent task.
"""

import argparse
import sys
from pathlib import Path

from hmmrec.corpus.utterance import Utterance
from hmmrec.export.corpora import write_table
from hmmrec.files import read_lines

LISTS = {"train": "trainset.txt", "dev": "validationset1.txt", "test": "testset.txt"}


def rows_of(path, fields):
    """By their first field. The last one may hold spaces."""
    rows = (row.split(None, fields - 1) for row in read_lines(path) if row.strip() and not row.startswith("#"))
    return {row[0]: row for row in rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    rows, forms = rows_of(options.data / "ascii" / "lines.txt", 9), rows_of(options.data / "ascii" / "forms.txt", 3)
    options.work.mkdir(parents=True, exist_ok=True)
    for part, listing in LISTS.items():
        lines = []
        for name in rows_of(options.data / listing, 2):
            if name not in rows or (form := name.rpartition("-")[0]) not in forms:
                sys.exit(f"{options.data / listing}: lines.txt or forms.txt lacks {name}")
            image = options.data / "lines" / form.partition("-")[0] / form / f"{name}.png"
            lines.append(Utterance(name, image, forms[form][1], rows[name][-1].replace("|", " ")))
        write_table(lines, options.work / f"{part}.tsv", "tsv", overwrite=True)


if __name__ == "__main__":
    main()
