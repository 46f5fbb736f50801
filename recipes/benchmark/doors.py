"""Time every command and Python call with every kind of model, on one line, on a corpus and on ten times that.

The lines are rendered from a text that nothing was tuned on. Networks get one epoch. Everything has one thread.
"""

import argparse
import gzip
import shutil
import textwrap
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from commands import run_command

import hmmrec

CONFIG = "copies = 0\ntune = false\n[neural]\nepochs = 1\n"
KINDS = ["gaussian", "bernoulli", "hybrid", "tandem"]


class Doors:
    def __init__(self, work):
        self.work, self.seconds = work, defaultdict(dict)

    def command(self, name, size, *arguments):
        self.seconds[f"`{name}`"][size] = run_command("-q", *arguments)[0]

    def call(self, name, size, function):
        start = time.perf_counter()
        result = function()
        self.seconds[f"Python's {name}"][size] = time.perf_counter() - start
        return result

    def fresh(self, name):
        shutil.rmtree(path := self.work / name, ignore_errors=True)
        path.unlink(missing_ok=True)
        return path

    def train(self, kind, corpora, config):
        """The model of the largest corpus is kept."""
        for size, corpus in list(enumerate(corpora))[1:]:
            arguments = ["train", corpus, self.fresh(kind), "--kind", kind, "--config", config, "-j", 1]
            self.command(f"train, {kind}", size, *arguments)

    def read(self, kind, corpora):
        model = self.work / kind
        recognizer = self.call(f"`load`, {kind}", 0, lambda: hmmrec.load(model))
        first = hmmrec.read_corpus(corpora[0])[0]
        for _ in range(2):  # the first time loads the kernels
            self.call(f"`recognize`, {kind}", 0, lambda: recognizer.recognize(first.source))
            self.call(f"`align`, {kind}", 0, lambda: recognizer.align(first.source, first.text))
        for size, corpus in enumerate(corpora):
            for name in ("decode", "align"):
                self.command(f"{name}, {kind}", size, name, model, corpus, "-j", 1)
            lines = hmmrec.read_corpus(corpus)
            for name, call in (("recognize", recognizer.recognize_corpus), ("align", recognizer.align_corpus)):
                self.call(f"`{name}_corpus`, {kind}", size, lambda call=call, lines=lines: list(call(lines, 1)))

    def around_a_model(self, size, corpus, text):
        model, one = self.work / "gaussian", ["-j", 1]
        for name, arguments in {
            "train --from": ["train", corpus, self.fresh("adapted"), "--from", model, *one],
            "check": ["check", corpus, *one],
            "check --model": ["check", corpus, "--model", model, *one],
            "report": ["report", model, corpus, *one],
            "decode --nbest 10": ["decode", model, corpus, "--nbest", 10, *one],
            "decode --format alto": ["decode", model, corpus, "--format", "alto", "-o", self.fresh("pages"), *one],
            "align --text": ["align", model, corpus, "--text", text, *one],
            "score": ["score", corpus, corpus],
            "convert --model": ["convert", corpus, self.fresh("kaldi"), "--format", "kaldi", "--model", model, *one],
            "search index": ["search", "index", model, corpus, "-o", self.fresh("index"), *one],
            "search query": ["search", "query", self.work / "index", "في"],
        }.items():
            self.command(name, size, *arguments)
        recognizer, lines = hmmrec.load(model), self.call("`read_corpus`", size, lambda: hmmrec.read_corpus(corpus))
        self.call("`lines_to_read`", size, lambda: hmmrec.lines_to_read([corpus]))
        self.call("`spread_text`", size, lambda: hmmrec.spread_text(recognizer, lines, text, 1))
        read = list(recognizer.recognize_corpus(lines, detail="lattice"))
        self.call("`score`", size, lambda: hmmrec.score(corpus, {line.id: str(own) for line, own in zip(lines, read)}))
        self.call("`write_pages`", size, lambda: hmmrec.write_pages(lines, read, self.fresh("pages"), "alto"))
        self.call("`build_index`", size, lambda: hmmrec.build_index(zip((line.id for line in lines), read)))
        self.call("`load_index` and a query", size, lambda: hmmrec.load_index(self.work / "index").search("في"))

    def text_tools(self, size, text):
        arpa, segmenter = self.fresh("lm.arpa"), self.fresh("segmenter")
        for name, arguments in {
            "lm train": [text, "-o", arpa, "-j", 1],
            "lm score": [arpa, text],
            "lm mix": [arpa, arpa, "--dev", text],
            "lm prune": [arpa, "--threshold", 1e-6],
            "lexicon build": [text],
            "lexicon learn": [text, "-o", segmenter],
            "lexicon segment": [segmenter, text],
            "lexicon join": [text],
        }.items():
            self.command(name, size, *name.split(), *arguments)

    def print(self):
        for name, times in self.seconds.items():
            print(f"| {name} |", *(f"{times[size]:.3g} |" if size in times else "|" for size in range(3)), flush=True)
        self.seconds.clear()


def rows_of(source, count):
    with gzip.open(source, "rt", encoding="utf-8") as file:
        arabic = (" ".join(word for word in line.split() if all("ء" <= c <= "ي" for c in word)) for line in file)
        return list(islice((row for line in arabic for row in textwrap.wrap(line, 60) if len(row) > 30), count))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="gzipped Arabic, a sentence a line")
    parser.add_argument("work", type=Path)
    parser.add_argument("--signs", type=Path, help="a table of recordings, for the seq2seq kind")
    parser.add_argument("--lines", type=int, default=100, help="of the corpus; the text tools get 100 times as many")
    parser.add_argument("--parts", nargs="+", default=[*KINDS, "around", "text"], help="around needs gaussian's model")
    options = parser.parse_args()
    work, counts = options.work, (1, options.lines, 10 * options.lines)
    work.mkdir(parents=True, exist_ok=True)
    doors, rows = Doors(work), rows_of(options.text, 100 * counts[-1])
    texts, corpora = [work / f"{n}.txt" for n in counts], [work / f"lines-{n}" for n in counts]
    for size, (count, text, corpus) in enumerate(zip(counts, texts, corpora)):
        text.write_text("\n".join(rows[:count]), "utf-8")
        if not corpus.exists():
            doors.command("synth", size, "synth", text, "-o", corpus, "-j", 1)
    (config := work / "config.toml").write_text(CONFIG)
    print(f"| Seconds | One line | {counts[1]} | {counts[2]} |\n| --- | --- | --- | --- |")
    for kind in [own for own in KINDS if own in options.parts]:
        doors.train(kind, corpora, config)
        doors.read(kind, corpora)
        doors.print()
    if options.signs:
        lines, tables = hmmrec.read_corpus(options.signs), [work / f"signs-{n}.tsv" for n in counts]
        for count, table in zip(counts, tables):
            chosen = lines[:: max(len(lines) // count, 1)][:count]
            table.write_text("".join(f"{own.id}\t{own.path.resolve()}\t\t{own.text}\n" for own in chosen), "utf-8")

        doors.train("seq2seq", tables, config)
        doors.read("seq2seq", tables)
        doors.print()
    for size, (count, text, corpus) in enumerate(zip(counts, texts, corpora)):
        if "around" in options.parts:
            doors.around_a_model(size, corpus, text)
        if "text" in options.parts:
            (longer := work / "longer.txt").write_text("\n".join(rows[: 100 * count if size else 1]), "utf-8")
            doors.text_tools(size, longer)
    if "around" in options.parts:
        doors.command("info", 0, "info", work / "gaussian")
    doors.print()


if __name__ == "__main__":
    main()
