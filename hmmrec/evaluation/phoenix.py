"""How RWTH-PHOENIX-Weather 2014 is scored: its simplification of glosses, and sclite's alignment."""

import re
from collections.abc import Sequence

import numpy as np

_MARKERS = re.compile("loc-|cl-|qu-|poss-|lh-|__EMOTION__|__PU__|__LEFTHAND__")
_SLIPS = {"S0NNE": "SONNE", "HABEN2": "HABEN"}
_GAP, _SUBSTITUTION = 3, 4  # sclite's costs


def simplified(text: str) -> str:
    """The corpus's script sees one gloss a row, so its rules that span glosses never apply, and are not here."""
    glosses = (_simplified(gloss) for gloss in text.split() if "__EPENTHESIS__" not in gloss)
    return " ".join(filter(None, glosses))


def _simplified(gloss: str) -> str:
    gloss = _MARKERS.sub("", gloss)
    for slip, meant in _SLIPS.items():
        gloss = gloss.replace(slip, meant)
    gloss += "-BILDSCHIRM" * gloss.endswith("ZEIGEN")
    return re.sub("([A-Z]{2})RAUM", r"\1", gloss).replace("-PLUSPLUS", "")


def sclite_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> list[str]:
    """The edits of least cost, which may be more than the fewest. Ties fall as sclite lets them."""
    said, gaps = np.array(list(hypothesis), object), _GAP * np.arange(len(hypothesis) + 1, dtype=np.int32)
    costs = [gaps]
    for word in reference:
        row = costs[-1] + _GAP
        row[1:] = np.minimum(row[1:], costs[-1][:-1] + _SUBSTITUTION * (said != word))
        costs.append(np.minimum.accumulate(row - gaps) + gaps)
    edits, wanted, found = [], len(reference), len(hypothesis)
    while wanted or found:
        wrong = bool(wanted and found and reference[wanted - 1] != hypothesis[found - 1])
        if wanted and found and costs[wanted][found] == costs[wanted - 1][found - 1] + _SUBSTITUTION * wrong:
            edits += ["replace"] * wrong
            wanted, found = wanted - 1, found - 1
        elif found and costs[wanted][found] == costs[wanted][found - 1] + _GAP:
            edits.append("insert")
            found -= 1
        else:
            edits.append("delete")
            wanted -= 1
    return edits
