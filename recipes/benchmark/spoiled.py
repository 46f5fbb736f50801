"""Spoil 5% of a corpus's transcripts, train on it, and count how many of them `check --model` puts in its top tenth."""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import hmmrec
from hmmrec.checking.transcripts import doubts
from hmmrec.export.corpora import write_table


def spoil(lines, chance):
    """The lines, and how each spoiled one was."""
    lines, kinds, vocabulary = list(lines), {}, [word for line in lines for word in line.text.split()]
    while len(kinds) < 0.05 * len(lines):
        at, kind = chance.randrange(len(lines) - 1), chance.choice(["dropped", "added", "changed", "swapped"])
        if at in kinds or at + 1 in kinds or len(words := lines[at].text.split()) < 2:
            continue
        if kind == "swapped":
            words, kinds[at + 1] = lines[at + 1].text.split(), kind
            lines[at + 1] = replace(lines[at + 1], text=lines[at].text)
        else:
            place = chance.randrange(len(words))
            words[place : place + (kind != "added")] = [chance.choice(vocabulary)] * (kind != "dropped")
        lines[at], kinds[at] = replace(lines[at], text=" ".join(words)), kind
    return lines, kinds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    lines, kinds = spoil(hmmrec.read_corpus(options.data / "train.tsv"), random.Random(0))
    options.work.mkdir(parents=True, exist_ok=True)
    write_table(lines, table := options.work / "spoiled.tsv", "tsv", overwrite=True)
    if not (options.work / "model" / "model.json").exists():
        hmmrec.train(table, options.work / "model", dev=options.data / "dev.tsv", jobs=options.jobs)
    scores = [doubt.score for doubt in doubts(hmmrec.load(options.work / "model").model, lines, options.jobs)]
    top = sorted(range(len(lines)), key=lambda index: -scores[index])[: len(lines) // 10]
    found = Counter(kinds[index] for index in top if index in kinds)
    print(
        f"{found.total()} of {len(kinds)}:",
        *(f"{found[kind]} of {n} {kind};" for kind, n in Counter(kinds.values()).items()),
    )


if __name__ == "__main__":
    main()
