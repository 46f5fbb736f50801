#!/usr/bin/env bash
# The Saint Gall database (Fischer et al. 2011): 9th-century Latin in one hand, from
# github.com/rafico/forcedAlignment. For non-commercial use.
set -euo pipefail
name=saintgall
ignore=.  # only the training transcripts have full stops
. "$(dirname "$0")/../stages.sh"
