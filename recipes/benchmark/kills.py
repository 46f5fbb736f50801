"""Kill a worker or the trainer at random moments of training on the demo corpus, and compare the models."""

import argparse
import random
import shutil
import time
from contextlib import suppress
from pathlib import Path

import psutil
from commands import run_command, started

DEMO = Path(__file__).parent.parent / "demo"
ON_WORKERS, ON_THREADS = ["-j", 2, "--cluster", "local"], ["-j", 2]
VICTIMS = [("a worker", ON_WORKERS), ("the trainer", ON_THREADS), ("a worker", ON_WORKERS), ("the trainer", ON_WORKERS)]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def begin(arguments, log):
    """Returns when the first stage starts, since an earlier kill would be too easy."""
    with log.open("w") as file:
        process = started(*arguments, log=file)
    while "stage 1 of" not in log.read_text() and process.poll() is None:
        time.sleep(0.02)
    return process


def kill(victim, trainer, generator):
    """Whether there was one to kill."""
    with suppress(psutil.NoSuchProcess, IndexError):
        process = psutil.Process(trainer.pid)
        if victim == "a worker":
            process = generator.choice([own for own in process.children() if "spawn_main" in str(own.cmdline())])
        process.kill()
        return True
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    options = parser.parse_args()
    work, generator, lasts, good = options.work, random.Random(0), {}, 0
    for seed, part in enumerate(("train", "dev"), 1):
        if not (work / part).exists():
            run_command("synth", DEMO / f"{part}.txt", "-o", work / part, "--copies", 3, "--seed", seed)
    model, log = work / "model", work / "log"
    train = ["train", work / "train", model, "--dev", work / "dev", "--config", DEMO / "config.toml"]
    for flags in (ON_WORKERS, ON_THREADS):
        shutil.rmtree(model, ignore_errors=True)
        process, start = begin(train + flags, log), time.monotonic()
        process.wait()
        lasts[str(flags)], wanted = time.monotonic() - start, files(model)
    for number in range(options.kills):
        victim, flags = VICTIMS[number % len(VICTIMS)]
        while True:
            shutil.rmtree(model)
            process = begin(train + flags, log)
            time.sleep(moment := generator.uniform(0, lasts[str(flags)]))
            hit = "wrote" not in log.read_text() and kill(victim, process, generator)
            status = process.wait()
            if hit:
                break
        if victim == "the trainer":
            with log.open("w") as file:
                status = started(*train, *flags, log=file).wait()
        went_on = not status and (victim == "a worker" or "resuming" in log.read_text())
        same = not status and files(model) == wanted
        good += same and went_on
        print(f"{victim} of {flags} at {moment:.1f} s: went on {went_on}, the same files {same}", flush=True)
    print(f"{good} of {options.kills} went on to the undisturbed run's model")


if __name__ == "__main__":
    main()
