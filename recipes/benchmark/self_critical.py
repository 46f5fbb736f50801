"""Self-critical training against supervised, and against as many more supervised steps: the Transformer alone."""

import argparse
from pathlib import Path

import numpy as np

import hmmrec

ALONE = {"hmm_weight": 0, "sentences": 1, "insertion_penalty": 0, "mbr": False}


def wer(folder, corpus, jobs):
    lines = hmmrec.read_corpus(corpus)
    readings = hmmrec.load(folder, search=ALONE).recognize_corpus(lines, jobs, adapt=False, detail="text")
    return hmmrec.score(corpus, {line.id: str(reading) for line, reading in zip(lines, readings)}).wer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "hmm"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=float, nargs=2, default=(14, 5), help="supervised, and then going on")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    data, (first, more), rows = options.data, options.epochs, {}
    for seed in range(options.seeds):
        start = options.work / f"supervised-{seed}"
        systems = {
            "supervised": ({"start": options.hmm, "kind": "seq2seq"}, {"epochs": first}),
            "continued": ({"start": start}, {"epochs": more, "distortion": 1.5}),
            "self-critical": ({"start": start, "criterion": "scst"}, {"epochs": more, "distortion": 1.5}),
        }
        for name, (arguments, neural) in systems.items():
            config = {"tune": False, "seq2seq": {"samples": 8}, "neural": neural | {"seed": seed}}
            if not ((folder := options.work / f"{name}-{seed}") / "model.json").exists():
                hmmrec.train(
                    data / "train.tsv", folder, dev=data / "dev.tsv", config=config, jobs=options.jobs, **arguments
                )
            rows.setdefault(name, []).append(
                [wer(folder, data / f"{part}.tsv", options.jobs) for part in ("dev", "test")]
            )
            print(f"{name}, seed {seed}: dev and test WER", np.round(rows[name][-1], 2), flush=True)
    for name, rates in rows.items():
        print(f"{name}, mean: dev and test WER", np.mean(rates, 0).round(2))


if __name__ == "__main__":
    main()
