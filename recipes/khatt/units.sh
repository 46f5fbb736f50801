#!/usr/bin/env bash
# Prints the test set's table of language model units, with a model that run.sh trained and with its weights.
# TEXT is outside text. Options of decode may follow in DECODE, such as DECODE="--max-active 2000".
# usage: recipes/khatt/units.sh DATA MODEL WORK [TEXT]
set -euo pipefail
[ $# -ge 3 ] || { sed -n '2,4s/^# //p' "$0" >&2; exit 2; }
root=$(cd "$(dirname "$0")/../.." && pwd)
command -v hmmrec >/dev/null || . "$root/recipes/environment.sh" ""
data=$1 model=$2 work=$3
shift 3
mkdir -p "$work"
for part in train dev test; do cut -f4 "$data/$part.tsv" >"$work/$part.txt"; done

field() { python3 -c 'import json, sys; print(f"{json.load(sys.stdin)[sys.argv[1]]:.2f}")' "$1"; }
row() {
  name=$1 dir=$2
  shift 2
  # shellcheck disable=SC2086
  rates=$(hmmrec decode "$model" "$data/test.tsv" --lm "$dir/lm.arpa" "$@" ${DECODE:-} | hmmrec score "$data/test.tsv" --json)
  echo "| $name | $(wc -l <"$dir/lexicon.txt") | $unknown | $(field wer <<<"$rates") | $(field cer <<<"$rates") |"
}

echo "| Tokens | Size | Unknown words % | WER | CER |"
echo "| --- | --- | --- | --- | --- |"
for setting in word:3 morph:4 paw:5 char:7; do
  unit=${setting%:*} dir=$work/${setting%:*}
  "$root/lexicon/build.sh" "$unit" "$dir" "$work/train.txt" "$@"
  "$root/lm/train.sh" "${setting#*:}" "$dir" "$work/dev.txt" "$work/train.txt" "$@"
  unknown=$(hmmrec lm score "$dir/lm.arpa" "$work/test.txt" --json | field unknown_percent)
  row "$unit" "$dir" --lexicon "$dir/lexicon.txt"
  if [[ $unit = word || $unit = morph ]]; then row "$unit and characters" "$dir"; fi
done
