#!/usr/bin/env bash
# Trains without one hand, adapts to the first 30 of its training lines, and scores all its other lines.
# usage: recipes/cremma18/new_hand.sh DATA WORK [WRITER]
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,3s/^# //p' "$0" >&2; exit 2; }
command -v hmmrec >/dev/null || . "$(dirname "$0")/../environment.sh" ""
data=$(cd "$1" && pwd) work=$2 writer=${3:-rousseau}
mkdir -p "$work"

# The rows of a part that are (1) or are not (0) the writer's, with absolute paths.
rows() {
  DATA=$data WRITER=$writer awk -F'\t' -v OFS='\t' -v own="$2" \
    '($3 == ENVIRON["WRITER"]) == own { $2 = ENVIRON["DATA"] "/" $2; print }' "$data/$1.tsv"
}
rows train 0 >"$work/train.tsv"
rows dev 0 >"$work/dev.tsv"
rows train 1 | sed -n '1,30p' >"$work/few.tsv"
{ rows train 1 | sed '1,30d'; rows dev 1; rows test 1; } >"$work/rest.tsv"

hmmrec train "$work/train.tsv" "$work/before" --dev "$work/dev.tsv"
hmmrec train "$work/few.tsv" "$work/after" --from "$work/before"
for model in before after; do
  echo "$model adapting"
  hmmrec decode "$work/$model" "$work/rest.tsv" | hmmrec score "$work/rest.tsv"
done
