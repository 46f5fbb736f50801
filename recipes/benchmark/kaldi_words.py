"""A trained Kaldi system's graph for a word lexicon and an ARPA file, and decoding with it."""

import os
import subprocess
from collections import Counter
from typing import NamedTuple

from kaldi_system import to_units

_START, _OPEN, _AFTER_WORD, _END = range(4)  # states of the lexicon
# One program at a time, through files: that needs the least memory.
_STEPS = """fstcompile words/L.txt | fstarcsort --sort_type=olabel >words/L.fst
    arpa2fst --disambig-symbol='#0' --read-symbol-table=words/words.txt --max-arpa-warnings=0 "$0" words/G.fst
    cd words
    fsttablecompose L.fst G.fst >a; fstdeterminizestar --use-log=true a >b; fstminimizeencoded b >a; fstpushspecial a >b
    fstcomposecontext --read-disambig-syms=disambig.int ilabels b >a; fstarcsort a >b
    make-h-transducer --disambig-syms-out=tids.int --transition-scale=1.0 ilabels ../tree ../final.mdl >H.fst
    fsttablecompose H.fst b >a; fstdeterminizestar --use-log=true a >b; fstrmsymbols tids.int b >a; fstrmepslocal a >b
    fstminimizeencoded b >a; add-self-loops --self-loop-scale=0.1 --reorder=true ../final.mdl a >b
    fstconvert --fst_type=const b HCLG.fst; rm a b"""


class Cost(NamedTuple):
    seconds: float  # of CPU time, so that waiting for the disk does not count against Kaldi
    megabytes: float
    finished: bool


class KaldiWords:
    """Tokens that end or start with `+` join their neighbour, as in hmmrec."""

    def __init__(self, kaldi, lexicon):
        self.kaldi, self.folder = kaldi, kaldi.work / "words"
        self.tokens = ["<eps>", *(line.split("\t")[0] for line in lexicon.read_text("utf-8").splitlines())]
        self.folder.mkdir(exist_ok=True)
        self._write_lexicon()

    def _write_lexicon(self):
        units, margin = {unit: number for number, unit in enumerate(self.kaldi.units)}, len(self.kaldi.units)
        arcs = [
            (_START, _OPEN, 0, 0),
            (_START, _OPEN, margin, 0),
            (_AFTER_WORD, _OPEN, 1, 0),
            (_AFTER_WORD, _END, margin, 0),
        ]
        arcs += [(state, state, margin + 1, len(self.tokens)) for state in (_START, _AFTER_WORD, _OPEN)]  # backing off
        alike, states = Counter(), _END + 1
        for number, token in list(enumerate(self.tokens))[1:]:
            phones = tuple(units.get(unit) for unit in to_units(token.strip("+"), self.kaldi.options.rtl))
            if phones and None not in phones:
                alike[phones] += 1
                source, target = _AFTER_WORD if token[0] == "+" else _OPEN, _OPEN if token[-1] == "+" else _AFTER_WORD
                path = [source, *range(states, states + len(phones)), target]
                arcs += zip(path, path[1:], [*phones, margin + 1 + alike[phones]], [number] + [0] * len(phones))
                states += len(phones)
        files = {
            "L.txt": [*(" ".join(map(str, arc)) for arc in arcs), _AFTER_WORD, _END],
            "words.txt": [f"{token} {number}" for number, token in enumerate([*self.tokens, "#0", "<s>", "</s>"])],
            "disambig.int": range(margin + 1, margin + 2 + max(alike.values())),
        }
        for name, lines in files.items():
            (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    def make_graph(self, arpa, gigabytes):
        log = self.folder / "graph.log"
        with log.open("w") as file:
            command = ["bash", "-eo", "pipefail", "-c", f"ulimit -c 0 -v {gigabytes << 20}; {_STEPS}", str(arpa)]
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=self.kaldi.work, stderr=file).pid, 0)
        if status and "bad_alloc" not in log.read_text(errors="replace"):
            raise SystemExit(f"Kaldi's graph building failed; see {log}")
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, not status)

    def decode(self, part, scale, beam, active):
        """The seconds that it took, and the texts by id."""
        seconds, rows = self.kaldi.search("words/HCLG.fst", part, scale, beam, active)
        texts = {name: " ".join(self.tokens[number] for number in numbers) for name, numbers in rows.items()}
        return seconds, {name: text.replace("+ ", "").replace(" +", "") for name, text in texts.items()}
