"""The share of words that the clitic segmenter splits exactly as gold does, and its speed through the commands."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hmmrec.files import read_lines
from hmmrec.lexicon.joining import words_in_pieces


def lexicon(*arguments):
    """Runs a command, and returns its CPU seconds and its peak memory in MB."""
    process = subprocess.Popen([sys.executable, "-m", "hmmrec", "--quiet", "lexicon", *arguments, "--overwrite"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"lexicon {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def accuracy(segmenter, gold, work):
    blocks = "\n".join(read_lines(gold)).split("\n\n")
    sentences = [[row.split("\t") for row in block.split("\n") if row] for block in blocks]
    (work / "words").write_text("".join(" ".join(word for word, _ in rows) + "\n" for rows in sentences), "utf-8")
    lexicon("segment", segmenter, work / "words", "-o", work / "split")
    found = ("+".join(word).replace("\\", "") for line in read_lines(work / "split") for word in words_in_pieces(line))
    truth = [segments for rows in sentences for _, segments in rows]
    return sum(one == other for one, other in zip(found, truth, strict=True)) / len(truth)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds arabic-text, arabic-seg-padt and arabic-seg-wikinews")
    parser.add_argument("--sources", nargs="+", choices=("raw", "gold", "both"), default=["raw", "gold", "both"])
    parser.add_argument("--test", action="store_true", help="score PADT's test part too")
    parser.add_argument("--speed", action="store_true", help="time the segmenting of arabic-text's training part")
    options = parser.parse_args()
    raw, gold = options.data / "arabic-text/train.txt.gz", options.data / "arabic-seg-padt/train.tsv"
    sets = ["arabic-seg-padt/dev", "arabic-seg-wikinews/dev", *["arabic-seg-padt/test"] * options.test]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        segmenter = work / "segmenter"
        for name in options.sources:
            seconds, peak = lexicon(
                "learn", *{"raw": [raw], "gold": [gold], "both": [raw, gold]}[name], "-o", segmenter
            )
            print(f"{name}: learnt in {seconds:.0f} s and {peak:.0f} MB", flush=True)
            for part in sets:
                print(f"  {part}: {accuracy(segmenter, options.data / f'{part}.tsv', work):.2%}", flush=True)
            if options.speed:
                seconds, peak = lexicon("segment", segmenter, raw, "-o", work / "split")
                words = sum(len(line.split()) for line in read_lines(raw))
                lexicon("join", work / "split", "-o", work / "joined")
                exact = all(a == b for a, b in zip(read_lines(raw), read_lines(work / "joined"), strict=True))
                print(f"  {words / seconds:,.0f} words a second in {peak:.0f} MB; joined exactly: {exact}", flush=True)


if __name__ == "__main__":
    main()
