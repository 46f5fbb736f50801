"""Sentences put together from videos of single signs, in random order. A part's sentences have only its own videos."""

import argparse
import random
from collections import Counter
from pathlib import Path

import av

import hmmrec

USES = {"train": 2, "dev": 2, "test": 3}  # of each video


def join(paths, joined):
    with av.open(str(joined), "w") as container:
        stream = container.add_stream("mpeg4", 25, width=128, height=128, bit_rate=1_500_000)
        for path in paths:
            with av.open(str(path)) as sign:
                for frame in sign.decode(video=0):
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="rgb24"))))
        container.mux(stream.encode())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--signs", type=int, default=100, help="keep that many, those with most training videos")
    options, chance = parser.parse_args(), random.Random(0)
    options.out.mkdir(parents=True, exist_ok=True)
    counts = Counter(line.text for line in hmmrec.read_corpus(options.data / "train.tsv"))
    glosses = {text: "-".join(text.split()) for text, _ in counts.most_common(options.signs)}
    for part, uses in USES.items():
        signs = [line for line in hmmrec.read_corpus(options.data / f"{part}.tsv") if line.text in glosses]
        rows = [f"{line.id}\t{line.path.resolve()}\t\t{glosses[line.text]}\n" for line in signs]
        (options.out / f"{part}-signs.tsv").write_text("".join(rows), "utf-8")
        waiting, rows = [line for _ in range(uses) for line in chance.sample(signs, len(signs))], []
        while waiting:
            length, name = chance.randint(2, 5), f"{part}-{len(rows):04}"
            sentence, waiting = waiting[:length], waiting[length:]
            join([line.path for line in sentence], options.out / f"{name}.mp4")
            rows.append(f"{name}\t{name}.mp4\t\t{' '.join(glosses[line.text] for line in sentence)}\n")
        (options.out / f"{part}.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main()
