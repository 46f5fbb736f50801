#!/usr/bin/env bash
# RWTH-PHOENIX-Weather 2014 (Koller et al. 2015), from frames to the official score. For non-commercial use.
# DATA is the release's folder phoenix-2014-multisigner. It needs a GPU, and fetches a ResNet-18's weights.
set -euo pipefail
name=phoenix rules=phoenix
options=(--kind seq2seq --criterion scst --config "$(dirname "$0")/config.toml")
corpus() { echo "$data/annotations/manual/$1.corpus.csv"; }
reference() { echo "$data/evaluation/phoenix2014-groundtruth-$1.stm"; }
. "$(dirname "$0")/../stages.sh"
