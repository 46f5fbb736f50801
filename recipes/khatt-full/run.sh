#!/usr/bin/env bash
# The whole of KHATT (Mahmoud et al. 2014), under its own licence. It has not been run on the corpus.
set -euo pipefail
name=khatt-full rules=arabic
here=$(dirname "$0")
prepare() { python "$here/prepare.py" "$data" "$work"; }
corpus() { echo "$work/$1.tsv"; }
. "$here/../stages.sh"
