"""MADCAT's pages as PAGE XML: a zone is a line, whose outline holds its tokens.

DATA holds NAME.madcat.xml and NAME.tif at any depth, and train.list, dev.list and test.list with a NAME on each row.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

import hmmrec
from hmmrec.corpus.pages.documents import NO_POINTS, parse, size_of
from hmmrec.corpus.pages.members import Member
from hmmrec.corpus.pages.reading import utterances_on
from hmmrec.corpus.pages.records import LineLayout, Page
from hmmrec.files import read_lines


def lines_of(document, image, name):
    root = parse(Member(document))
    texts = {token.get("ref_id"): token.findtext("source", "") for token in root.iter("token")}
    order, layouts = {token: place for place, token in enumerate(texts)}, []
    for zone in root.iter("zone"):
        tokens = sorted(zone.iter("token-image"), key=lambda token: order.get(token.get("id"), len(order)))
        points = np.array(
            [(float(own.get("x")), float(own.get("y"))) for token in tokens for own in token.iter("point")]
        )
        if len(points) > 2:
            text = " ".join(texts.get(token.get("id"), "") for token in tokens)
            layouts.append(
                LineLayout(zone.get("id"), 0, points[ConvexHull(points, qhull_options="QJ").vertices], NO_POINTS, text)
            )
    size = size_of(root.find(".//page"), "width", "height")
    return utterances_on(Page(name, None, "page", Member(image), image.name, size), layouts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    files = {path.name: path for pattern in ("*.madcat.xml", "*.tif") for path in options.data.rglob(pattern)}
    for part in ("train", "dev", "test"):
        rows = (row.split()[0] for row in read_lines(options.data / f"{part}.list") if row.strip())
        for name in dict.fromkeys(row.removesuffix(".madcat.xml") for row in rows):
            if not {f"{name}.madcat.xml", f"{name}.tif"} <= files.keys():
                sys.exit(f"{options.data} lacks {name}.madcat.xml or {name}.tif")
            if lines := lines_of(files[f"{name}.madcat.xml"], files[f"{name}.tif"], name):
                hmmrec.write_pages(lines, [None] * len(lines), options.work / part, overwrite=True, images=True)


if __name__ == "__main__":
    main()
