#!/usr/bin/env bash
# English handwriting: IAM (Marti and Bunke 2002), under its own licence. It has not been run on the corpus.
set -euo pipefail
name=iam
here=$(dirname "$0")
prepare() { python "$here/prepare.py" "$data" "$work"; }
corpus() { echo "$work/$1.tsv"; }
. "$here/../stages.sh"
