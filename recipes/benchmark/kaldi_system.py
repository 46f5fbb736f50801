"""Kaldi's Gaussian recipe (context-independent, tree, LDA+MLLT) with a character 6-gram, on one thread.

It shares no code with hmmrec, so that neither side's figures depend on the other's.
"""

import math
import struct
import subprocess
import time
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass

from bidi.algorithm import get_display

DIMS, STATES, ORDER = 40, 5, 6
SPACE = "0020"
JOINS_BACK_ONLY = set("اأإآدذرزوؤة")
SCALES = "--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"


@dataclass(frozen=True)
class KaldiOptions:
    rtl: bool
    leaves: int
    gaussians: int
    floor: float = 0.3


def to_units(text, rtl):
    """Code points in scan order; Arabic letters carry their joining form. Marks are not modelled."""
    text = "".join(c for c in text if not unicodedata.combining(c))
    text = get_display(text, base_dir="R")[::-1] if rtl else text
    letter = ["\u0622" <= c <= "\u064a" for c in text] + [False]
    joined = [letter[i] and letter[i + 1] and c not in JOINS_BACK_ONLY for i, c in enumerate(text)] + [False]
    return [f"{ord(c):04x}" + "<" * joined[i - 1] + ">" * joined[i] for i, c in enumerate(text)]


def to_text(units, rtl):
    text = "".join(chr(int(u.rstrip("<>"), 16)) for u in units)
    return get_display(text[::-1], base_dir="R") if rtl else text


def write_arpa(sentences, path, order):
    """Interpolated Kneser-Ney with one discount an order."""
    counts = [Counter() for _ in range(order + 1)]
    for units in sentences:
        tokens = ("<s>", *units, "</s>")
        for end in range(2, len(tokens) + 1):
            gram = tokens[max(0, end - order) : end]
            counts[len(gram)][gram] += 1
    for n in range(order, 1, -1):
        for gram in counts[n]:
            counts[n - 1][gram[1:]] += 1
    probability, backoff = {(): 1 / len(counts[1])}, {}
    for n in range(1, order + 1):
        times = Counter(counts[n].values())
        discount = max(times[1], 1) / (max(times[1], 1) + 2 * max(times[2], 1))
        total, kinds = defaultdict(int), defaultdict(int)
        for gram, count in counts[n].items():
            total[gram[:-1]] += count
            kinds[gram[:-1]] += 1
        backoff |= {history: discount * kinds[history] / total[history] for history in total}
        for gram, count in counts[n].items():
            probability[gram] = (count - discount) / total[gram[:-1]] + backoff[gram[:-1]] * probability[gram[1:]]
    counts[1]["<s>",], probability["<s>",] = 0, 1e-99
    lines = ["\\data\\", *(f"ngram {n}={len(counts[n])}" for n in range(1, order + 1))]
    for n in range(1, order + 1):
        lines += ["", f"\\{n}-grams:"]
        for gram in counts[n]:
            weight = f"\t{math.log10(backoff[gram]):.5f}" if gram in backoff else ""
            lines.append(f"{math.log10(probability[gram]):.5f}\t{' '.join(gram)}{weight}")
    path.write_text("\n".join([*lines, "", "\\end\\", ""]))


def topology(phones, states):
    entry = f"<TopologyEntry> <ForPhones> {' '.join(map(str, phones))} </ForPhones>\n"
    for state in range(states):
        targets = range(state, min(state + 2, states) + 1)
        weights = (0.6, 0.3, 0.1) if len(targets) == 3 else (0.6, 0.4)
        arcs = " ".join(f"<Transition> {t} {w}" for t, w in zip(targets, weights))
        entry += f"<State> {state} <PdfClass> {state} {arcs} </State>\n"
    return entry + f"<State> {states} </State>\n</TopologyEntry>\n"


class KaldiSystem:
    """Works in the folder `work`. `transcripts` maps the training lines' ids to their texts."""

    def __init__(self, work, transcripts, options):
        self.work, self.transcripts, self.options, self.seconds = work, transcripts, options, Counter()
        work.mkdir(parents=True, exist_ok=True)

    def run(self, task, command):
        """Run shell text in the work folder, booking its time under `task`."""
        start = time.perf_counter()
        with open(self.work / "kaldi.log", "a") as log:
            subprocess.run(["bash", "-eo", "pipefail", "-c", command], cwd=self.work, stderr=log, check=True)
        self.seconds[task] += (seconds := time.perf_counter() - start)
        return seconds

    def write_features(self, part, lines):
        """`lines` are pairs of id and frames, sorted by id."""
        with open(self.work / f"{part}.ark", "wb") as ark:
            for name, frames in lines:
                header = name.encode() + b" \0BFM " + struct.pack("<bibi", 4, len(frames), 4, frames.shape[1])
                ark.write(header + frames.astype("<f4").tobytes())

    def write_language(self, order=ORDER):
        transcripts = {name: to_units(text, self.options.rtl) for name, text in sorted(self.transcripts.items())}
        self.units = ["<eps>", SPACE, *sorted({u for t in transcripts.values() for u in t} - {SPACE})]
        n = len(self.units)  # a unit is both a phone and a word; phone n is the margin
        number = {unit: i for i, unit in enumerate(self.units)}
        arcs = ["0 1 0 0 0.7", f"0 1 {n} 0 0.7", f"1 2 {n} 0 0.7", *(f"1 1 {i} {i}" for i in range(1, n))]
        files = {
            "words.txt": [f"{w} {i}" for i, w in enumerate([*self.units, "#0", "<s>", "</s>"])],
            "text.int": [f"{uid} {' '.join(str(number[u]) for u in t)}" for uid, t in transcripts.items()],
            "L.txt": [*arcs, "1 0.7", "2"],
            "L_disambig.txt": [*arcs, f"1 1 {n + 1} {n}", "1 0.7", "2"],
            "disambig.int": [str(n + 1)],
            "sets.int": [str(i) for i in range(1, n + 1)],
            "roots.int": [f"shared split {i}" for i in range(1, n + 1)],
            "topo": ["<Topology>", topology(range(2, n), STATES), topology([1, n], 1), "</Topology>"],
        }
        for name, lines in files.items():
            (self.work / name).write_text("\n".join(lines) + "\n")
        write_arpa(transcripts.values(), self.work / "lm.arpa", order)
        self.run("graph", "for f in L L_disambig; do fstcompile $f.txt | fstarcsort --sort_type=olabel >$f.fst; done")

    def iterate(self, feats, passes, realign, first, last, mllt=()):
        """Viterbi training, growing from `first` to `last` Gaussians."""
        for i in range(1, passes + 1):
            if i in realign:
                self.run(
                    "align",
                    f"gmm-align-compiled {SCALES} --beam=16 --retry-beam=64 final.mdl ark:graphs.fsts '{feats}' ark:ali",
                )
            if i in mllt:
                self.run(
                    "mllt",
                    f"""ali-to-post ark:ali ark:- | gmm-acc-mllt --rand-prune=4 final.mdl '{feats}' ark:- mllt.acc
                    est-mllt step.mat mllt.acc; gmm-transform-means step.mat final.mdl final.mdl
                    compose-transforms step.mat final.mat next.mat; mv next.mat final.mat""",
                )
            size = first + (last - first) * min(i, passes - 4) // (passes - 4)
            self.run("accumulate", f"gmm-acc-stats-ali final.mdl '{feats}' ark:ali acc")
            self.run(
                "update",
                f"gmm-est --mix-up={size} --power=0.25 --min-variance={self.options.floor} final.mdl acc final.mdl",
            )

    def grow_tree(self, feats):
        self.run(
            "tree",
            f"""acc-tree-stats --ci-phones={len(self.units)} final.mdl '{feats}' ark:ali tree.acc
            cluster-phones --pdf-class-list=0 tree.acc sets.int questions.int
            cluster-phones --pdf-class-list={STATES - 1} tree.acc sets.int - >>questions.int
            compile-questions topo questions.int questions.qst
            build-tree --max-leaves={self.options.leaves} tree.acc roots.int questions.qst topo tree
            gmm-init-model tree tree.acc topo next.mdl
            convert-ali final.mdl next.mdl tree ark:ali ark:next.ali; mv next.ali ali; mv next.mdl final.mdl
            compile-train-graphs tree final.mdl L.fst ark:text.int ark:graphs.fsts""",
        )

    @staticmethod
    def spliced(part):
        return f"splice-feats --left-context=2 --right-context=2 ark:{part}.ark ark:-"

    def projected(self, part):
        return f"ark:{self.spliced(part)} | transform-feats final.mat ark:- ark:- |"

    def train(self):
        plain, leaves, gaussians = "ark:train.ark", self.options.leaves, self.options.gaussians
        self.run(
            "start",
            f"""gmm-init-mono --train-feats={plain} topo {DIMS} final.mdl tree
            compile-train-graphs tree final.mdl L.fst ark:text.int ark:graphs.fsts
            align-equal-compiled ark:graphs.fsts {plain} ark:ali""",
        )
        self.iterate(plain, 24, {*range(2, 12), 13, 15, 18, 21, 24}, STATES * len(self.units), gaussians // 4)
        self.grow_tree(plain)
        self.iterate(plain, 16, {5, 10, 15}, leaves, gaussians // 2)
        self.run(
            "lda",
            f"""ali-to-post ark:ali ark:- | acc-lda --rand-prune=4 final.mdl 'ark:{self.spliced("train")} |' ark:- lda.acc
            est-lda --dim={DIMS} final.mat lda.acc""",
        )
        self.grow_tree(self.projected("train"))
        self.iterate(self.projected("train"), 22, {7, 14, 20}, leaves, gaussians, mllt={2, 4, 6, 10})

    def make_graph(self):
        self.run(
            "graph",
            """arpa2fst --disambig-symbol='#0' --read-symbol-table=words.txt lm.arpa G.fst
            fsttablecompose L_disambig.fst G.fst | fstdeterminizestar --use-log=true | fstminimizeencoded | fstpushspecial >LG.fst
            fstcomposecontext --read-disambig-syms=disambig.int ilabels <LG.fst | fstarcsort >CLG.fst
            make-h-transducer --disambig-syms-out=tids.int --transition-scale=1.0 ilabels tree final.mdl >H.fst
            fsttablecompose H.fst CLG.fst | fstdeterminizestar --use-log=true | fstrmsymbols tids.int | fstrmepslocal |
                fstminimizeencoded | add-self-loops --self-loop-scale=0.1 --reorder=true final.mdl >HCLG.fst""",
        )

    def project(self, part):
        """Store a part's final features, so that timings start from them."""
        self.run("project", f"copy-feats '{self.projected(part)}' ark:{part}.final.ark")

    def search(self, graph, part, scale, beam, active):
        """The seconds that it took, and the numbers of each line's words."""
        seconds = self.run(
            "decode",
            f"""gmm-decode-faster --acoustic-scale={scale} --beam={beam} --max-active={active} \
            final.mdl {graph} ark:{part}.final.ark ark,t:{part}.int""",
        )
        rows = map(str.split, (self.work / f"{part}.int").read_text().splitlines())
        return seconds, {name: list(map(int, numbers)) for name, *numbers in rows}

    def decode(self, part, scale, beam, active):
        """The seconds that it took, and the texts by id."""
        seconds, rows = self.search("HCLG.fst", part, scale, beam, active)
        return seconds, {
            name: to_text([self.units[i] for i in units], self.options.rtl) for name, units in rows.items()
        }
