#!/usr/bin/env bash
# Modern Arabic handwriting: the part of KHATT (Mahmoud et al. 2014) in
# github.com/tella26/KHATT-Pilot-Arabic-ICS590. For research only.
set -euo pipefail
name=khatt
. "$(dirname "$0")/../stages.sh"
