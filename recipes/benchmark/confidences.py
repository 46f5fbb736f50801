"""Word confidences, lattices' oracle errors and keyword search, measured for some models on their corpora."""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from commands import run_command
from rapidfuzz.distance import Levenshtein
from sklearn.metrics import roc_auc_score

import hmmrec
from hmmrec.keywords.index import fold


def judged_words(truths, readings, ignore):
    """Rows of a word's confidence, and whether it is right."""
    rows, deleted = [], dict.fromkeys(map(ord, ignore))
    for truth, reading in zip(truths, readings):
        words = [(text, word.confidence) for word in reading.words if (text := word.text.translate(deleted))]
        operations = Levenshtein.editops(truth.translate(deleted).split(), [text for text, _ in words])
        wrong = {operation.dest_pos for operation in operations if operation.tag != "delete"}
        rows += [(confidence, place not in wrong) for place, (_, confidence) in enumerate(words)]
    return np.array(rows)


def calibration_error(rows):
    """Over ten bins of equal width."""
    return np.abs(np.bincount((10 * rows[:, 0]).astype(int).clip(0, 9), rows[:, 0] - rows[:, 1])).sum() / len(rows)


def lines_by_word(ids, texts):
    lines = defaultdict(dict)
    for name, text in zip(ids, texts):
        for word in map(fold, text.split()):
            lines[word][name] = None
    return lines


def mean_average_precision(relevant, ranked_lines):
    """Over every word of two letters or more in the transcripts. A line counts once."""
    precisions = []
    for word, wanted in relevant.items():
        if len(word) > 1:
            hits = np.array([name in wanted for name in dict.fromkeys(ranked_lines(word))], float)
            precisions.append((hits * hits.cumsum() / np.arange(1, len(hits) + 1)).sum() / len(wanted))
    return np.mean(precisions)


def measure(corpus, model, ignore, jobs):
    recognizer, lines = hmmrec.load(model), hmmrec.read_corpus(corpus)
    outcomes = zip(lines, recognizer.recognize_corpus(lines, jobs, detail="lattice"))
    lines, readings = zip(*((line, found) for line, found in outcomes if isinstance(found, hmmrec.Reading)))
    ids, truths = [line.id for line in lines], [recognizer.model.normalisation(line.text) for line in lines]
    words, index = judged_words(truths, readings, ignore), hmmrec.build_index(zip(ids, readings))
    relevant, read = lines_by_word(ids, truths), lines_by_word(ids, [reading.text for reading in readings])
    plain = mean_average_precision(relevant, lambda word: read.get(word, ()))
    searched = mean_average_precision(relevant, lambda word: [hit.id for hit in index.search(word)])
    oracle = sum(
        r.lattice.oracle_errors(truth, ignore)[1] if r.lattice else len(truth) for r, truth in zip(readings, truths)
    )
    score = hmmrec.score(corpus, {name: reading.text for name, reading in zip(ids, readings)}, ignore)
    print(
        f"| {corpus.parent.name} | {score.wer:.2f} | {score.cer:.2f} | {100 * oracle / sum(map(len, truths)):.2f} "
        f"| {roc_auc_score(words[:, 1], words[:, 0]):.3f} | {calibration_error(words):.3f} | {plain:.3f} "
        f"| {searched:.3f} | {(searched - plain) / (1 - plain):.0%} |",
        flush=True,
    )
    return words


def time_it(corpus, model):
    """On one thread. The collection of 10,000 lines is this corpus's readings, repeated."""
    recognizer, lines = hmmrec.load(model, search={"mbr": False}), hmmrec.read_corpus(corpus)
    readings, seconds = list(recognizer.recognize_corpus(lines, 1, detail="lattice")), defaultdict(list)
    for detail in ("text", "confidence") * 2:
        start = time.perf_counter()
        list(recognizer.recognize_corpus(lines, 1, False, detail))
        seconds[detail].append(time.perf_counter() - start)
    print(f"decoding with confidences takes {min(seconds['confidence']) / min(seconds['text']):.2f} times as long")
    with tempfile.TemporaryDirectory() as folder:
        path, many = Path(folder) / "index", ((str(n), readings[n % len(readings)]) for n in range(10_000))
        hmmrec.build_index(many).save(path)
        by_frequency = sorted(
            lines_by_word(*zip(*((line.id, line.text) for line in lines))).items(), key=lambda i: -len(i[1])
        )
        commonest = next(word for word, _ in by_frequency if word)
        for name, query in (("the commonest word", commonest), ("three words", " ".join(lines[0].text.split()[:3]))):
            start = time.perf_counter()
            hmmrec.load_index(path).search(query)
            inside, whole = (
                time.perf_counter() - start,
                min(run_command("search", "query", path, query)[0] for _ in range(5)),
            )
            print(f"{name} in 10,000 lines: {inside:.3f} s from Python, {whole:.2f} s as a command")
        print(f"the index takes {path.stat().st_size / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")
    parser.add_argument("work", type=Path, help="the folder that holds CORPUS/model for each")
    parser.add_argument("--corpora", nargs="+", default=["khatt", "saintgall", "cremma18", "openiti-print"])
    parser.add_argument("--part", default="test")
    parser.add_argument("--time", action="store_true", help="time the first corpus instead")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    tasks = [(options.data / name / f"{options.part}.tsv", options.work / name / "model") for name in options.corpora]
    if options.time:
        return time_it(*tasks[0])
    print("| Corpus | WER | CER | Oracle CER | AUC | ECE | mAP, best text | mAP, index | Shortfall removed |")
    print("|" + " --- |" * 9)
    words = [measure(corpus, model, "." * (corpus.parent.name == "saintgall"), options.jobs) for corpus, model in tasks]
    print(f"\npooled calibration error: {calibration_error(np.concatenate(words)):.3f}")


if __name__ == "__main__":
    main()
