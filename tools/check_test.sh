#!/usr/bin/env bash
# Usage: check_test.sh CONFIG [FLAG...]. Holds its scores to those that it expects.
set -euo pipefail

exec tools/eval --config="$1" --check --output_dir="$TEST_TMPDIR" "${@:2}"
