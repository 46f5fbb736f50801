#!/usr/bin/env bash
# 18th-century French manuscripts: github.com/HTR-United/CREMMA-MSS-18. CC BY 4.0.
set -euo pipefail
name=cremma18
. "$(dirname "$0")/../stages.sh"
