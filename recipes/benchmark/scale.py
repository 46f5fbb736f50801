"""How training, decoding and LM estimation scale: with cores, on Dask, and with the data. Needs an idle machine."""

import argparse
import gzip
import re
import shutil
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from commands import run_command
from PIL import Image

WAYS = {"one thread": ["-j", 1], "two threads": ["-j", 2], "two Dask workers": ["-j", 2, "--cluster", "local"]}
# The same model at both sizes, so that a pass is the same work for each line.
FIXED_SIZE = "copies = 0\ntune = false\n[hmm]\nleaves = 1500\ncomponents = 6000\n[lm]\nunit = 'char'\n"


def cores(options):
    """Default training, and decoding the training lines."""
    import hmmrec
    from hmmrec.model.encoding import encode

    train, dev, work = options.data / "train.tsv", options.data / "dev.tsv", options.work
    commands = {
        "train": lambda way: ["train", train, work / way, "--dev", dev],
        "decode": lambda way: ["decode", work / next(iter(WAYS)), train, "-o", work / f"{way}.tsv", "--overwrite"],
    }
    for name, command in commands.items():
        one, two, dask = (run_command("-q", *command(way), *flags)[0] for way, flags in WAYS.items())
        print(f"{name}: {one:.1f} s on one thread, {two:.1f} s on two ({one / two:.2f}x as fast), ", end="")
        print(f"{dask:.1f} s on two Dask workers ({dask / two:.2f}x as long)", flush=True)
    threads, workers = (encode(hmmrec.load(work / way).model)[1] for way in list(WAYS)[1:])
    largest = max(np.nanmax(abs(threads[name].astype(float) - own), initial=0) for name, own in workers.items())
    print(f"the models' numbers differ by at most {largest:.1e}")
    print(f"{len({(work / f'{way}.tsv').read_bytes() for way in WAYS})} different output(s) of decoding")


def distorted_tenfold(data, work):
    """Tables of one and of ten sheared and stretched copies of each line. A copy has a writer of its own."""
    single, table = work / "single.tsv", work / "tenfold.tsv"
    if not table.exists():
        rows = [row.split("\t") for row in (data / "train.tsv").read_text("utf-8").splitlines()]
        (work / "images").mkdir(exist_ok=True)

        def copy(number):
            (name, path, writer, text), turn = rows[number % len(rows)], number // len(rows)
            stretch, shear = np.random.default_rng(number).uniform((0.9, -0.15), (1.1, 0.15))
            image, target = Image.open(data / path).convert("L"), f"images/{number}.png"
            size, matrix = (round(image.width * stretch), image.height), (1 / stretch, shear, -shear * image.height / 2)
            image = image.transform(size, Image.AFFINE, (*matrix, 0, 1, 0), Image.BILINEAR, fillcolor=255)
            image.save(work / target, compress_level=1)
            return f"{turn}-{name}\t{target}\t{turn}-{writer}\t{text}\n"

        with ThreadPoolExecutor() as pool:
            copies = list(pool.map(copy, range(10 * len(rows))))
        single.write_text("".join(copies[: len(rows)]), "utf-8")
        table.write_text("".join(copies), "utf-8")
    return single, table


def tenfold(options):
    work, figures = options.work, defaultdict(list)
    (config := work / "fixed.toml").write_text(FIXED_SIZE)
    for number, corpus in enumerate(distorted_tenfold(options.data, work)):
        shutil.rmtree(model := work / f"model-{number}", ignore_errors=True)
        with (work / "log").open("w") as log:
            figures["train"].append(run_command("-v", "train", corpus, model, "--config", config, log=log))
        text = (work / "log").read_text().partition("features of all lines\n")[2]
        passes = [(f"a {name} pass", float(own)) for name, own in re.findall(r"(?m)^(\w+), .* in ([\d.]+) s$", text)]
        stages = re.findall(r"(features of all lines|writers) took ([\d.]+) s", text)
        for name, seconds in (dict(passes) | dict(stages)).items():  # the last of each kind has the whole model
            figures[name].append((float(seconds), float("nan")))
        for command, flags in {"decode": ["--max-active", 30, "--no-adapt"], "align": []}.items():
            figures[command].append(run_command("-q", command, work / "model-0", corpus, *flags))
    print("| Work | Seconds | Ratio | MB | Ratio |\n| --- | --- | --- | --- | --- |")
    for name, ((short, small), (long, large)) in figures.items():
        memory = "| |" if np.isnan(small) else f"{small:.0f}, {large:.0f} | {large / small:.2f} |"
        print(f"| {name} | {short:.2f}, {long:.2f} | {long / short:.1f} | {memory}")


def generate(source, target, wanted):
    """The text over and over, with a quarter of its words replaced at random, so that most n-grams are new."""
    with gzip.open(source, "rb") as file:
        words = np.array([word for line in file for word in (*line.split(), b"\n")], object)
    random, real = np.random.default_rng(0), np.flatnonzero(words != b"\n")
    with target.open("wb") as file:
        for done in range(0, wanted, len(real)):
            own, changed = words.copy(), real[random.random(len(real)) < 0.25]
            own[changed] = words[random.choice(real, len(changed))]
            file.write(b" ".join(own[: real[: wanted - done][-1] + 1]) + b"\n")


def lm(options):
    """DATA is the folder of train.txt.gz."""
    if not (text := options.work / "generated.txt").exists():
        with ProcessPoolExecutor(1) as pool:
            pool.submit(generate, options.data / "train.txt.gz", text, options.words).result()
    seconds, megabytes = run_command("lm", "train", text, "--order", 4, TMPDIR=str(options.work))
    print(f"a 4-gram of {options.words} generated words, written as ARPA: {seconds:.0f} s, {megabytes:.0f} MB")


def main():
    parts = {part.__name__: part for part in (cores, tenfold, lm)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="a folder with train.tsv and dev.tsv; for lm, with train.txt.gz")
    parser.add_argument("work", type=Path)
    parser.add_argument("--words", type=int, default=100_000_000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    parts[options.part](options)


if __name__ == "__main__":
    main()
