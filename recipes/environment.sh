# Sourced by the scripts that set themselves up: puts hmmrec on PATH, installing it into .venv if need be.
# usage: . recipes/environment.sh EXTRAS      (`test,lint`, or "" for none: with no argument it would see its caller's)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${HMMREC_VENV:-$root/.venv}

new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null; }

if [ ! -x "$venv/bin/pip" ]; then
  for python in "${PYTHON:-python3}" python3.15 python ""; do
    [ -n "$python" ] || { echo "hmmrec needs Python 3.15 or later; set PYTHON to one" >&2; exit 1; }
    if new_enough "$python"; then break; fi
  done
  "$python" -m venv "$venv"
fi
new_enough "$venv/bin/python" || { echo "$venv has a Python before 3.15; remove it, and run this again" >&2; exit 1; }

stamp=$venv/installed-${1:-base}
if [ "$(cat "$stamp" 2>/dev/null)" != "$root $(cksum <"$root/pyproject.toml")" ]; then
  echo "installing hmmrec into $venv" >&2
  "$venv/bin/pip" install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}" >&2
  echo "$root $(cksum <"$root/pyproject.toml")" >"$stamp"
fi
PATH=$venv/bin:$PATH
