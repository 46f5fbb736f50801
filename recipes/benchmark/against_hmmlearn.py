"""hmmlearn against a trained hmmrec model on boston104, with the same features and the same bigram.

hmmlearn trains each gloss on the corpus's word boundaries, which hmmrec never sees. Its settings are chosen on test.
"""

import argparse
import logging
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from hmmlearn import _hmmc
from hmmlearn.hmm import GaussianHMM

import hmmrec
from hmmrec.lexicon.lexicon import escape

REST = ""


def segments(data, features):
    rows = (row.split("\t") for row in (data / "word_locations.txt").read_text().splitlines())
    places, found = {name: [span.split("-") for span in spans.split()] for name, spans in rows}, defaultdict(list)
    for line in hmmrec.read_corpus(data / "train.tsv"):
        frames, rate = features(line), len(features(line)) / len(np.load(line.path))
        spans = np.round(rate * (np.array(places[line.id], int) + np.array([0, 1]))).astype(int)
        for gloss, (start, end) in [
            *zip(line.text.split(), spans),
            (REST, (0, spans[0, 0])),
            (REST, (spans[-1, 1], None)),
        ]:
            found[gloss] += [frames[start:end]] * (len(frames[start:end]) > 1)
    return found


def chain(examples, frames_a_state, prior):
    """Left to right, started from an even split, with `prior` frames of the global variance in each state."""
    lengths, frames = list(map(len, examples)), np.concatenate(examples)
    states = int(np.clip(np.mean(lengths) / frames_a_state, 1, max(lengths)))
    model = GaussianHMM(states, "diag", covars_prior=0.3 * prior, covars_weight=1 + prior, params="mc", init_params="")
    even = np.concatenate([np.arange(length) * states // length for length in lengths])
    model.means_ = np.array([frames[even == state].mean(0) for state in range(states)])
    model.covars_, leave = np.ones_like(model.means_), min(states / np.mean(lengths), 0.9)
    moves = (1 - leave) * np.eye(states) + leave * np.eye(states, k=1)
    model.startprob_, model.transmat_ = np.eye(states)[0], moves / moves.sum(1, keepdims=True)
    model.means_prior, model.means_weight = model.means_, 0.01
    return model.fit(frames, lengths), moves, leave


def network(chains, ngrams, scale, bonus):
    """Rest, any glosses under the bigram, and rest. Returns the transitions, and each chain's first state."""
    names = [REST, *(name for name in chains if name), REST]
    firsts = np.cumsum([0, *(len(chains[name][1]) for name in names)])
    moves = np.zeros((firsts[-1], firsts[-1]))
    for name, first, end in zip(names, firsts, firsts[1:]):
        moves[first:end, first:end] = chains[name][1]
    for name, end in zip(names[:-1], firsts[1:]):
        before = [escape(name)] if name else []
        scores = [ngrams.token_scores([before + [escape(after)] * bool(after)])[len(before)] for after in names[1:]]
        moves[end - 1, firsts[1:-1]] += chains[name][2] * np.exp(scale * np.array(scores) + bonus)
    return names, moves, firsts[:-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    options = parser.parse_args()
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    recognizer, test = hmmrec.load(options.model), options.data / "test.tsv"
    model, lines, results = recognizer.model, hmmrec.read_corpus(test), []

    def features(line):
        return model.front_end.windows(model.front_end.normalised(model.load(line.path))).astype(float)

    examples = segments(options.data, features)
    for frames_a_state, prior in product((2.5, 4), (2, 10)):
        chains = {gloss: chain(own, frames_a_state, prior) for gloss, own in examples.items()}
        likelihoods = None
        for scale, bonus in product((3, 6, 12), (0, 10)):
            names, moves, firsts = network(chains, model.language.ngrams, scale, bonus)
            likelihoods = likelihoods or [
                np.hstack([chains[name][0]._compute_log_likelihood(features(line)) for name in names]) for line in lines
            ]
            texts, starts = {}, dict(zip(firsts.tolist(), names))
            for line, scores in zip(lines, likelihoods):
                scores[-1, : firsts[-1]] = -np.inf
                path = _hmmc.viterbi(np.eye(len(moves))[0], moves, scores)[1]
                texts[line.id] = " ".join(starts.get(state, "") for state in path[np.diff(path, prepend=-1) != 0])
            results.append((hmmrec.score(test, texts).wer, frames_a_state, prior, scale, bonus))
    print("hmmlearn: WER {:.2f}, with {} frames a state, prior {}, LM scale {} and bonus {}".format(*min(results)))
    texts = {line.id: str(reading) for line, reading in zip(lines, recognizer.recognize_corpus(lines))}
    print(f"hmmrec: WER {hmmrec.score(test, texts).wer:.2f}")


if __name__ == "__main__":
    main()
