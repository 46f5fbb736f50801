#!/usr/bin/env bash
# Renders distorted Arabic lines, trains on them and reads others. Needs only Python 3.15 or later.
# usage: recipes/demo/run.sh [WORK]      (default: a new folder under exp/)
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../environment.sh" ""

mkdir -p "${1:-exp}"
work=${1:-$(mktemp -d exp/demo-XXXX)}

hmmrec synth "$here/train.txt" -o "$work/train" --copies 3 --seed 1
hmmrec synth "$here/dev.txt" -o "$work/dev" --copies 3 --seed 2
hmmrec synth "$here/test.txt" -o "$work/test" --copies 5 --seed 3
hmmrec train "$work/train" "$work/model" --dev "$work/dev" --config "$here/config.toml"
hmmrec decode "$work/model" "$work/test" -o "$work/hypotheses.tsv"
hmmrec info "$work/model" --draw-units -o "$work/units.png"

echo
echo "Error rates on rendered lines whose text training never saw:"
hmmrec score "$work/test" "$work/hypotheses.tsv"
echo
echo "The lines are in $work/test, and what was read in $work/hypotheses.tsv."
echo "$work/units.png shows what the model learnt."
