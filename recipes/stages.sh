# The stages that every line corpus shares. A corpus's run.sh sets `name`, and perhaps `ignore`, and sources this.

usage() {
  echo "usage: $0 [--stage N] [--jobs N] [--kind KIND] [--config FILE.toml] DATA [WORK]" >&2
  echo "DATA holds train.tsv, dev.tsv and test.tsv. Stages: 1 train, 2 decode, 3 score, 4 align." >&2
  exit 2
}

stage=1 jobs=() options=()
while [[ ${1:-} == -* ]]; do
  [ $# -ge 2 ] || usage
  case $1 in
    --stage) stage=$2 ;;
    --jobs) jobs=(--jobs "$2") ;;
    --kind | --config) options+=("$1" "$2") ;;
    *) usage ;;
  esac
  shift 2
done
[[ $# -ge 1 && $# -le 2 && $stage =~ ^[0-9]+$ ]] || usage
case ${options[*]:-} in *hybrid* | *tandem*) extras=neural ;; *) extras= ;; esac
data=$1 work=${2:-exp/$name}

command -v hmmrec >/dev/null || . "$(dirname "${BASH_SOURCE[0]}")/environment.sh" "$extras"
mkdir -p "$work"

if [ "$stage" -le 1 ]; then
  hmmrec train "$data/train.tsv" "$work/model" --dev "$data/dev.tsv" ${options[@]+"${options[@]}"} ${jobs[@]+"${jobs[@]}"}
fi

if [ "$stage" -le 2 ]; then
  for part in dev test; do
    hmmrec decode "$work/model" "$data/$part.tsv" -o "$work/$part.hypotheses.tsv" --overwrite ${jobs[@]+"${jobs[@]}"}
  done
fi

if [ "$stage" -le 3 ]; then
  for part in dev test; do
    echo "$name $part"
    hmmrec score "$data/$part.tsv" "$work/$part.hypotheses.tsv" --ignore "${ignore:-}"
  done
fi

if [ "$stage" -le 4 ]; then
  hmmrec align "$work/model" "$data/dev.tsv" -o "$work/dev.words.tsv" --overwrite ${jobs[@]+"${jobs[@]}"}
fi
