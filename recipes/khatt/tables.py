"""RWTH's two tables from OpenHaRT 2013, on khatt: the ladder of systems, and the networks as tandem and as hybrid."""

import argparse
import json
import re
import sys
import time
from pathlib import Path

import hmmrec

PLAIN = {"copies": 0, "transforms": {"lda": False, "cmllr": False}, "lm": {"unit": "char"}}
WINDOWS = {"network": {"front": "windows"}}
LADDER = {
    "Gaussian, context-independent": "monophone",
    "Gaussian, CART": "cart",
    "+ distorted copies, LDA, CMLLR and morphs: the default": "gaussian",
    "+ BLSTM tandem": "tandem",
    "+ MPE": "mpe",
    "BLSTM hybrid, the network of that tandem": "hybrid",
}
NETWORKS = {
    "MLP": {"network": {"encoder": "mlp"}},
    "BLSTM": {},
    "Transformer": {"network": {"encoder": "transformer"}},
    "BLSTM on repositioned windows": WINDOWS,
    "BLSTM on fixed windows": WINDOWS | {"features": {"reposition": "none", "moments": False}},
}


def systems(epochs):
    """For each name, the system that it starts from and the other arguments of `train`."""
    found = {
        "monophone": (None, {"config": PLAIN | {"hmm": {"context": False}}}),
        "cart": (None, {"config": PLAIN}),
        "gaussian": (None, {}),
        "hybrid": (None, {"kind": "hybrid"}),
        "tandem": ("hybrid", {"kind": "tandem"}),
        "mpe": ("tandem", {"criterion": "mpe"}),
    }
    for number, config in enumerate(NETWORKS.values()):
        short = config | {"neural": {"epochs": epochs}, "lm": {"unit": "morph"}}
        found[f"hybrid-{number}"] = ("cart", {"kind": "hybrid", "config": short})
        found[f"tandem-{number}"] = (f"hybrid-{number}", {"kind": "tandem", "config": {"copies": 1}})
    return found


def measured(name, options):
    """WER, CER and the CPU minutes from the images on. A system that WORK holds is not trained again."""
    folder, data, (start, arguments) = options.work / name, options.data, systems(options.epochs)[name]
    record = options.work / f"{name}.json"
    if not record.exists():
        before, began = measured(start, options)["minutes"] if start else 0, time.process_time()
        print(f"training {name}", file=sys.stderr)
        start = start and options.work / start
        model = hmmrec.train(
            data / "train.tsv", folder, dev=data / "dev.tsv", start=start, jobs=options.jobs, **arguments
        )
        minutes, lines = before + (time.process_time() - began) / 60, hmmrec.read_corpus(data / "test.tsv")
        outcomes = zip(lines, model.recognize_corpus(lines, options.jobs))
        score = hmmrec.score(
            data / "test.tsv", {line.id: str(read) for line, read in outcomes if isinstance(read, hmmrec.Reading)}
        )
        record.write_text(json.dumps({"wer": score.wer, "cer": score.cer, "minutes": minutes}))
    return json.loads(record.read_text())


def hardware():
    import torch

    cpu = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", cpu.read_text()) if cpu.exists() else None
    gpu = f", and {torch.cuda.get_device_name()} for the networks" if torch.cuda.is_available() else ""
    return f"{name[1] if name else 'a CPU'} with {torch.backends.cpu.get_cpu_capability()}{gpu}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--epochs", type=float, default=3, help="of each network in the second table")
    parser.add_argument(
        "--only", nargs="+", choices=systems(1), help="train just these, so that runs can share the work"
    )
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    def cells(name):
        return "{wer:.2f} | {cer:.2f} | {minutes:.1f}".format(**measured(name, options))

    if options.only:
        print(*(f"{name}: {cells(name)}" for name in options.only), sep="\n")
        return
    print("| System | WER | CER | CPU minutes |\n| --- | --- | --- | --- |")
    print(*(f"| {title} | {cells(name)} |" for title, name in LADDER.items()), sep="\n")
    print("\n| Network | Hybrid WER | CER | CPU minutes | Tandem WER | CER | CPU minutes |\n|" + " --- |" * 7)
    for number, title in enumerate(NETWORKS):
        print(f"| {title} | {cells(f'hybrid-{number}')} | {cells(f'tandem-{number}')} |")
    print(f"\nOn {hardware()}.")


if __name__ == "__main__":
    main()
