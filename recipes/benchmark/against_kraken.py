"""kraken against a trained hmmrec model: test errors at a budget of CPU time, and lines a second on one thread."""

import argparse
import time
from pathlib import Path

from kraken_system import NETWORKS, Kraken

import hmmrec


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "model"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--kraken", type=Path, required=True, help="the bin folder of an environment with kraken 7.1.1")
    parser.add_argument("--hours", type=float, default=3, help="of CPU time, for each network")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="32-true", help="bf16-mixed is faster on a CPU that has bfloat16")
    parser.add_argument("--ignore", default="")
    parser.add_argument("--lines", type=int, help="train kraken on so few, to compare speeds only")
    options = parser.parse_args()
    kraken = Kraken(options.kraken, options.data, options.work, options.precision, options.lines)
    test = options.data / "test.tsv"
    for network in options.networks:
        kraken.train(network, 3600 * options.hours, options.device)
        print(network, *(f"{seconds / 60:.0f} min: {cer:.2f}" for seconds, cer, _ in kraken.curve(network)), sep="; ")
    epochs = [row for network in options.networks for row in kraken.curve(network) if row[2].exists()]
    if not epochs:
        raise SystemExit("kraken finished no epoch within the budget")
    results = {"kraken": kraken.read(min(epochs, key=lambda row: row[1])[2])}

    recognizer, lines = hmmrec.load(options.model), hmmrec.read_corpus(test)
    recognizer.recognize(lines[0].path)
    start = time.process_time()
    texts = {
        line.id: str(reading) for line, reading in zip(lines, recognizer.recognize_corpus(lines, 1, detail="text"))
    }
    results["hmmrec"] = time.process_time() - start, texts
    for name, (seconds, texts) in results.items():
        score = hmmrec.score(test, texts, options.ignore)
        print(f"{name}: WER {score.wer:.2f}, CER {score.cer:.2f}, {len(lines) / seconds:.1f} lines a second")


if __name__ == "__main__":
    main()
