#!/usr/bin/env bash
# OpenHaRT: MADCAT's Arabic pages (LDC2012T15, LDC2013T09, LDC2013T15), under the LDC's licence. It has not been run on
# the corpus. This is the constrained task; `--text FILE`, with outside text, makes it the unconstrained one.
set -euo pipefail
name=madcat rules=arabic
here=$(dirname "$0")
prepare() { python "$here/prepare.py" "$data" "$work"; }
corpus() { echo "$work/$1"; }
. "$here/../stages.sh"
