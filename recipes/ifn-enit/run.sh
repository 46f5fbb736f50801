#!/usr/bin/env bash
# Tunisian town names: IfN/ENIT (Pechwitz et al. 2002), under its own licence. It has not been run on the corpus.
# TRAIN and TEST name the sets, by default abcd and e; the competitions have abcde, and f or s.
set -euo pipefail
name=ifn-enit parts=test
here=$(dirname "$0")
prepare() { python "$here/prepare.py" "$data" "$work" --train "${TRAIN:-abcd}" --test "${TEST:-e}" "$@"; }
corpus() { echo "$work/$1.tsv"; }
decode() { hmmrec decode "$@" --lexicon "$work/names.txt" --entries one; }
. "$here/../stages.sh"
prepare --score "$work/test.hypotheses.tsv"
