"""Estimate a word n-gram with hmmrec, IRSTLM and KenLM on one core, then time hmmrec's other LM tools.

DATA holds train.txt.gz and dev.txt.gz. IRSTLM is Debian's `irstlm`, and KenLM's `lmplz` comes from PATH; a peer that
is missing is left out. Run it on an idle Linux machine, with about 4 GB free in WORK.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

HMMREC = [sys.executable, "-m", "hmmrec", "--quiet", "lm"]
PEERS = ["irstlm", "lmplz"]
PREPARE = """
import sys
from hmmrec.lm.text import sentences_in
with open(sys.argv[2], "w", encoding="utf-8") as plain, open(sys.argv[3], "w", encoding="utf-8") as wrapped:
    for line in sentences_in([sys.argv[1]], as_tokens=True):
        print(line, file=plain)
        print("<s>", line, "</s>", file=wrapped)
"""
READ = """
import sys
from hmmrec.lm.arpa import read_arpa
from hmmrec.text.normalisation import Normalisation
read_arpa(sys.argv[1], Normalisation()).suffixes
"""


def measure(*command):
    """Wall seconds, CPU seconds and peak megabytes. This process stays small, since a child starts as its copy."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-1000:].decode(errors='replace')}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def scored(arpa, text):
    command = [*HMMREC, "score", arpa, text, "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def known_perplexity(arpa, text):
    """Leaves out the unknown words, since each toolkit has its own way to give `<unk>` a probability."""
    code = """
import sys, numpy as np
from hmmrec.lm.arpa import read_arpa
from hmmrec.lm.text import sentences_in
model, lines = read_arpa(sys.argv[1]), [line.split() for line in sentences_in([sys.argv[2]], as_tokens=True)]
known = np.array([token in model.numbers for line in lines for token in (*line, "</s>")])
scores = model.token_scores(lines)
print(len(model.keys) - 1, np.exp(-scores.mean()), np.exp(-scores[known].mean()))
"""
    found = subprocess.run([sys.executable, "-c", code, arpa, text], capture_output=True, check=True).stdout
    return [float(field) for field in found.split()]


def row(name, figures, *more):
    wall, cpu, megabytes = figures
    print(f"| {name} | {wall:.1f} | {cpu:.1f} | {megabytes:.0f} |", *(f"{cell} |" for cell in more), flush=True)


def warm_up(dev, work):
    """Compiles the kernels, with enough copies of a text to be counted in several chunks."""
    measure(*HMMREC, "train", *[dev] * 20, "--unit", "char", "-o", work / "letters.arpa")
    measure(*HMMREC, "train", dev, "-o", work / "warm.arpa")
    measure(*HMMREC, "prune", work / "warm.arpa", "--threshold", 1e-6)
    measure(*HMMREC, "mix", work / "warm.arpa", work / "warm.arpa", "--dev", dev)


def estimators(train, order, peers, work):
    """Each one's name and command. The peers get their text unzipped and normalised, at no cost."""
    plain, wrapped = work / "train.txt", work / "wrapped.txt"
    measure(sys.executable, "-c", PREPARE, train, plain, wrapped)
    yield "hmmrec", [*HMMREC, "train", train, "--order", order, "-o", work / "hmmrec.arpa"]
    if "irstlm" in peers and shutil.which("irstlm"):
        yield (
            "IRSTLM",
            ["irstlm", "tlm", f"-tr={wrapped}", f"-n={order}", "-lm=ikn", "-ps=no", f"-o={work}/IRSTLM.arpa"],
        )
    if "lmplz" in peers and shutil.which("lmplz"):
        yield "lmplz", ["lmplz", "-o", order, "-S", "2G", "-T", work, "--text", plain, "--arpa", work / "lmplz.arpa"]


def compare(train, dev, order, peers, work):
    print("| Estimator | Wall s | CPU s | Peak MB | Time over hmmrec's | N-grams | Dev perplexity | On known words |")
    print("| --- " * 8 + "|")
    ours = None
    for name, command in estimators(train, order, peers, work):
        figures = measure(*command)
        ours = ours or figures[0]
        count, overall, known = known_perplexity(work / f"{name}.arpa", dev)
        row(name, figures, f"{figures[0] / ours:.2f}", f"{count:.0f}", f"{overall:.2f}", f"{known:.2f}")


def other_tools(dev, order, size, work):
    print("\n| Work | Wall s | CPU s | Peak MB | Dev perplexity |\n" + "| --- " * 5 + "|")
    for name in ("hmmrec", "lmplz"):
        if (work / f"{name}.arpa").exists():
            row(f"reading {name}'s ARPA, with suffixes", measure(sys.executable, "-c", READ, work / f"{name}.arpa"), "")
    with (work / "train.txt").open("rb") as text:
        (work / "small.txt").write_bytes(b"".join(islice(text, 5000)))
    large, small, out = work / "hmmrec.arpa", work / "small.arpa", work / "out.arpa"
    row("lm train on 5,000 lines", measure(*HMMREC, "train", work / "small.txt", "--order", order, "-o", small), "")
    for name, arguments in {
        "lm mix with that": ["mix", large, small, "--dev", dev],
        f"lm prune --size {size}": ["prune", large, "--size", size],
    }.items():
        row(name, measure(*HMMREC, *arguments, "-o", out, "--overwrite"), f"{scored(out, dev)['by_token']:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--work", type=Path, metavar="WORK", help="where to make a temporary folder")
    parser.add_argument("--order", type=int, default=4)
    parser.add_argument("--size", type=int, default=3_000_000, help="the n-grams to prune to")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="IRSTLM takes most of the time")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # lmplz would use several cores
    train, dev = options.data / "train.txt.gz", options.data / "dev.txt.gz"
    with tempfile.TemporaryDirectory(dir=options.work) as folder:
        warm_up(dev, Path(folder))
        compare(train, dev, options.order, options.peers, Path(folder))
        other_tools(dev, options.order, options.size, Path(folder))


if __name__ == "__main__":
    main()
