"""Scoring and forced alignment with Kaldi's own trained Gaussians on its own frames, by both programs.

hmmrec gets every mixture, state sequence and frame from Kaldi's files, and the two sides' results
are compared, so that the work is known to be the same.
"""

import re
import struct
import time
from timeit import timeit

import numpy as np
from kaldi_system import SCALES, STATES

from hmmrec.compiled.buffers import offsets
from hmmrec.emissions.gaussian import GaussianMixtures
from hmmrec.emissions.scorer import all_scores
from hmmrec.hmm.trellis import Line
from hmmrec.hmm.viterbi import best_path

BEAM = 160.0  # Kaldi's --beam=16 at --acoustic-scale=0.1


def read_matrices(path):
    data, place, matrices = path.read_bytes(), 0, {}
    while place < len(data):
        header = data.index(b" \0BFM ", place)
        _, rows, _, columns = struct.unpack_from("<bibi", data, header + 6)
        matrices[data[place:header].decode()] = (
            np.frombuffer(data, "<f4", rows * columns, header + 16).reshape(rows, columns).copy()
        )
        place = header + 16 + 4 * rows * columns
    return matrices


def read_integers(path):
    return {name: np.array(values, int) for name, *values in map(str.split, path.read_text().splitlines())}


def read_gaussians(kaldi):
    kaldi.run("other", "gmm-copy --binary=false final.mdl final.txt")
    text = (kaldi.work / "final.txt").read_text()
    priors, linear, precisions = (
        [np.array(block.split(), "f4") for block in re.findall(rf"<{tag}>\s*\[([^]]*)]", text)]
        for tag in ("WEIGHTS", "MEANS_INVVARS", "INV_VARS")
    )
    first = offsets([len(block) for block in priors]).astype(np.int32)
    variances = 1 / np.concatenate(precisions).reshape(first[-1], -1)
    return GaussianMixtures(
        first, np.concatenate(priors), np.concatenate(linear).reshape(first[-1], -1) * variances, variances
    )


def compare_scoring(kaldi, model):
    """Seconds for Kaldi and hmmrec, and the largest difference between their scores."""
    theirs = kaldi.run("other", "gmm-compute-likes final.mdl ark:dev.final.ark ark:/dev/null")
    all_scores(model.scorer(np.zeros((1, model.dimensions), "f4")), 1)
    start = time.perf_counter()
    for frames in read_matrices(kaldi.work / "dev.final.ark").values():
        all_scores(model.scorer(frames), len(frames))
    ours = time.perf_counter() - start

    kaldi.run(
        "other",
        "subset-feats --n=3 ark:dev.final.ark ark:few.ark; gmm-compute-likes final.mdl ark:few.ark ark:likes.ark",
    )
    pairs = zip(read_matrices(kaldi.work / "few.ark").values(), read_matrices(kaldi.work / "likes.ark").values())
    return theirs, ours, max(np.abs(all_scores(model.scorer(x), len(x))[:, :-1] - likes).max() for x, likes in pairs)


def scoring_and_sgemm(model):
    """The best GFLOPS of each, taking turns. Scoring counts as two multiply-adds a dimension, and no more."""
    random = np.random.default_rng(0)
    frames, square = random.standard_normal((512, model.dimensions), "f4"), random.standard_normal((1536, 1536), "f4")
    works = {
        lambda: all_scores(model.scorer(frames), len(frames)): 4 * len(frames) * model.means.size,
        lambda: square @ square: 2 * len(square) ** 3,
    }
    return np.max([[flops / timeit(work, number=1) for work, flops in works.items()] for _ in range(30)], 0) / 1e9


def compare_alignment(kaldi, model):
    """Seconds for Kaldi and hmmrec on the training lines, and the share of frames that they put in the same state."""
    theirs = kaldi.run(
        "other",
        f"gmm-align-compiled {SCALES} --beam=16 --retry-beam=64 "
        "final.mdl ark:graphs.fsts ark:train.final.ark ark:timed.ali",
    )
    kaldi.run(
        "other",
        "ali-to-pdf final.mdl ark:timed.ali ark,t:pdfs.txt; ali-to-phones final.mdl ark:timed.ali ark,t:phones.txt",
    )
    wanted, chains = read_integers(kaldi.work / "pdfs.txt"), _chains(kaldi)
    moves = np.log(np.tile(np.float32([0.4, 0.4, 0.2]), (model.states, 1)))
    best_path(model.scorer(np.zeros((1, model.dimensions), "f4")), Line(np.zeros(1, np.int32), moves, 0, 1), BEAM)

    start, found = time.perf_counter(), {}
    for name, frames in read_matrices(kaldi.work / "train.final.ark").items():
        if name in chains and (
            path := best_path(model.scorer(frames), Line(chains[name], moves, 0, len(frames)), BEAM)
        ):
            found[name] = chains[name][path.links]
    ours = time.perf_counter() - start
    return theirs, ours, sum((found[name] == wanted[name]).sum() for name in found) / sum(map(len, wanted.values()))


def _chains(kaldi):
    """Each line's whole sequence of tied states, skipped ones too, by asking Kaldi's tree about its phones."""
    kaldi.run("other", "copy-tree --binary=false tree tree.txt")
    words = iter((kaldi.work / "tree.txt").read_text().split()[4:])
    tree, short, chains = _read_tree(words), {1, len(kaldi.units)}, {}
    for name, phones in read_integers(kaldi.work / "phones.txt").items():
        padded = [0, *phones.tolist(), 0]
        events = (
            {-1: state, 0: padded[i], 1: padded[i + 1], 2: padded[i + 2]}
            for i in range(len(phones))
            for state in range(1 if padded[i + 1] in short else STATES)
        )
        chains[name] = np.array([tree(event) for event in events], np.int32)
    return chains


def _read_tree(words):
    """Kaldi's event map, as a function: a constant, a split on a set, or a table."""
    kind = next(words)
    if kind == "NULL":
        return None
    number = int(next(words))
    if kind == "CE":
        return lambda event: number
    if kind == "SE":
        next(words)
        members = {int(word) for word in iter(words.__next__, "]")}
        _, yes, no, _ = next(words), _read_tree(words), _read_tree(words), next(words)
        return lambda event: (yes if event[number] in members else no)(event)
    size, _ = int(next(words)), next(words)
    table, _ = [_read_tree(words) for _ in range(size)], next(words)
    return lambda event: table[event[number]](event)
