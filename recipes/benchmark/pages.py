"""Pages against lines: cremma18's two pages from XML, their cost, paragraphs, and saintgall's running text."""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from PIL import Image
from rapidfuzz.distance import Levenshtein

import hmmrec

PAGES = ("bixio-08", "genlis-04")


def read(recognizer, lines):
    return list(recognizer.recognize_corpus(lines, jobs=1))


def errors(lines, readings):
    score = hmmrec.score(
        {line.id: line.text for line in lines}, {line.id: str(own) for line, own in zip(lines, readings)}
    )
    return f"CER {score.cer:.2f} in {score.characters.length} characters"


def by_page(lines):
    return [replace(line, region=line.id.rpartition("-")[0]) for line in lines]


def cremma(recognizer, data):
    cut = [line for line in hmmrec.read_corpus(data / "cremma18" / "test.tsv") if line.id.startswith(PAGES)]
    texts = {line.text for line in cut}
    whole = [line for name in PAGES for line in hmmrec.read_corpus(data / "pages" / name)]
    same = [line for line in whole if line.text in texts]
    print("already cut:", errors(cut, read(recognizer, cut)), "- from XML:", errors(same, read(recognizer, same)))
    for name in PAGES:
        own = [line for line in whole if name in line.origin]
        found = " ".join(map(str, read(recognizer, hmmrec.lines_to_read([own[0].path]))))
        print(
            name, "with no XML: CER", round(hmmrec.score({"": " ".join(line.text for line in own)}, {"": found}).cer, 2)
        )


def cost(recognizer, data, folder):
    """On one of those pages, enlarged to 30 megapixels."""
    source = data / "pages" / PAGES[0]
    (folder / "f36.xml").write_bytes((source / "f36.xml").read_bytes())
    Image.open(source / "f36.png").resize((4743, 6325)).save(folder / "f36.jpg", quality=90)
    start = time.process_time()
    lines = hmmrec.read_corpus(folder / "f36.xml")
    pictures = [line.cut.picture() for line in lines]
    cut = time.process_time()
    readings = [recognizer.recognize(picture) for picture in pictures]
    recognised = time.process_time()
    hmmrec.write_pages(lines, readings, folder / "read")
    handling = cut - start + time.process_time() - recognised
    print(f"30 megapixels: loading, cutting and writing {handling:.2f} s, recognition {recognised - cut:.2f} s")


def spreading(recognizer, data, folder):
    lines, pages = by_page(hmmrec.read_corpus(data / "saintgall" / "test.tsv")), defaultdict(list)
    for line in lines:
        pages[line.region].append(line.text)
    for name, texts in pages.items():
        (folder / f"{name}.txt").write_text(" ".join(texts), "utf-8")
    pairs = [
        (line.text.split(), own.text.split())
        for line, own in zip(lines, hmmrec.spread_text(recognizer, lines, folder, 1))
    ]
    right = sum(block.size for truth, own in pairs for block in Levenshtein.editops(truth, own).as_matching_blocks())
    print(f"running text: {100 * right / sum(len(truth) for truth, _ in pairs):.2f}% of the words on the right line")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("all", "cremma18", "saintgall"):
        parser.add_argument(name, type=Path, help="a model" if name != "all" else "the folder of the corpora")
    options = parser.parse_args()
    french = hmmrec.load(options.cremma18)
    cremma(french, options.all)
    dev = hmmrec.read_corpus(options.all / "cremma18" / "dev.tsv")
    print(
        "dev, line by line:",
        errors(dev, read(french, dev)),
        "- as paragraphs:",
        errors(dev, read(french, by_page(dev))),
    )
    with tempfile.TemporaryDirectory() as folder:
        cost(french, options.all, Path(folder))
        spreading(hmmrec.load(options.saintgall), options.all, Path(folder))


if __name__ == "__main__":
    main()
