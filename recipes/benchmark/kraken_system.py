"""kraken, driven through its own commands on one thread, with a budget of CPU time."""

import os
import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import hmmrec
from hmmrec.text.bidi import main_direction

# kraken's defaults, with augmentation. ppocrv6's batch of 64 and warm-up of 1,000 steps would outlast a CPU's budget.
NETWORKS = {
    "vgsl": [],
    "ppocrv6": ["--variant", "tiny", "-B", "4", "--warmup", "200", "--optimizer", "AdamW", "-r", "0.001"],
}
_ONE_THREAD = ["--workers", "0", "--threads", "1"]


@dataclass(frozen=True)
class Kraken:
    programs: Path  # the bin folder of its environment
    data: Path
    work: Path
    precision: str = "32-true"
    lines: int | None = None  # of train and of dev

    def listing(self, part):
        """A copy of the corpus as images with .gt.txt files."""
        folder, listing = self.work / part, self.work / f"{part}.txt"
        if not listing.exists():
            folder.mkdir(parents=True, exist_ok=True)
            paths, lines = [], hmmrec.read_corpus(self.data / f"{part}.tsv")
            for number, line in enumerate(lines if part == "test" else lines[: self.lines]):
                paths.append(folder / f"{number:06}{line.path.suffix}")
                shutil.copyfile(line.path, paths[-1])
                paths[-1].with_suffix(".gt.txt").write_text(line.text, "utf-8")
            listing.write_text("".join(f"{path.resolve()}\n" for path in paths))
        return listing

    @property
    def base_direction(self):
        texts = (line.text for line in hmmrec.read_corpus(self.data / "train.tsv"))
        return ["--base-dir", {"ltr": "L", "rtl": "R"}[main_direction(texts)]]

    def curve(self, network):
        """For each finished epoch: the CPU seconds so far, the dev CER and the checkpoint."""
        path = self.work / network / "curve.tsv"
        rows = [row.split("\t") for row in path.read_text().splitlines()] if path.exists() else []
        return [(float(seconds), float(cer), path.parent / name) for seconds, cer, name in rows]

    def train(self, network, seconds, device="cpu"):
        """Until the budget is spent or dev stops improving. It goes on from an earlier call's last epoch."""
        folder, curve = self.work / network, self.curve(network)
        spent, seen = curve[-1][0] if curve else 0.0, {row[2] for row in curve}
        if spent >= seconds:
            return
        folder.mkdir(parents=True, exist_ok=True)
        command = [self.programs / "ketos", "-d", device, "--precision", self.precision, *_ONE_THREAD, "-s", "1"]
        command += ["train", "-f", "path", "-t", self.listing("train"), "-e", self.listing("dev"), "-o", folder]
        if kept := [row[2] for row in curve if row[2].exists()]:
            command += ["--resume", kept[-1]]
        else:
            command += ["--arch", network, *NETWORKS[network], "--augment", "-u", "NFC", *self.base_direction]
        with (folder / "log.txt").open("a") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
            while process.poll() is None and (used := spent + _cpu_seconds(process.pid)) < seconds:
                for checkpoint in sorted(set(folder.glob("checkpoint_[0-9]*.ckpt")) - seen):
                    seen.add(checkpoint)
                    accuracy = float(re.search(r"-(-?[\d.]+)\.ckpt", checkpoint.name)[1])
                    with (folder / "curve.tsv").open("a") as file:
                        print(f"{used:.0f}\t{100 * (1 - accuracy):.2f}\t{checkpoint.name}", file=file)
                time.sleep(2)
            if process.poll():
                raise SystemExit(f"ketos failed; see {log.name}")
            process.kill()

    def read(self, checkpoint, part="test"):
        """The CPU seconds, less the start-up, and the texts by id."""
        weights, paths = self.work / "best.safetensors", self.listing(part).read_text().splitlines()
        weights.unlink(missing_ok=True)
        subprocess.run([self.programs / "ketos", "convert", "-o", weights, checkpoint], check=True, capture_output=True)

        def seconds_for(images):
            files = [word for path in images for word in ("-i", path, f"{path}.read")]
            command = [self.programs / "kraken", "-d", "cpu", "--threads", "1", "--precision", self.precision, *files]
            command += ["ocr", "--no-segmentation", "--num-line-workers", "0", "-m", weights, *self.base_direction]
            before = sum(os.times()[2:4])
            subprocess.run(command, check=True, capture_output=True)
            return sum(os.times()[2:4]) - before

        seconds = (seconds_for(paths) - seconds_for(paths[:1])) * len(paths) / (len(paths) - 1)
        lines = hmmrec.read_corpus(self.data / f"{part}.tsv")
        return seconds, {line.id: Path(f"{path}.read").read_text("utf-8") for line, path in zip(lines, paths)}


def _cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
