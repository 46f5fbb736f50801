#!/usr/bin/env bash
# Seven printed Arabic books from OpenITI: github.com/OpenArabic/OCR_GS_Data. See its terms.
set -euo pipefail
name=openiti-print
. "$(dirname "$0")/../stages.sh"
