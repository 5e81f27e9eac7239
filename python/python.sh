#!/usr/bin/env bash
# Runs $PYTHON with the module, from Bazel's tree of a target's files.
set -euo pipefail

export PYTHONPATH=$PWD/python${PYTHONPATH:+:$PYTHONPATH} PYTHONDONTWRITEBYTECODE=1
[[ -z ${XML_OUTPUT_FILE-} ]] || export PYTEST_ADDOPTS=--junitxml=$XML_OUTPUT_FILE
cd "${BUILD_WORKING_DIRECTORY:-.}"
exec "$PYTHON" "$@"
