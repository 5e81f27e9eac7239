# What the tests of the tools share.
set -euo pipefail
out=$TEST_TMPDIR
trap 'echo "Line $LINENO failed: $BASH_COMMAND" >&2' ERR

# Usage: expect STATUS TEXT COMMAND...
expect() {
  local status=0
  "${@:3}" >"$out/log" 2>&1 || status=$?
  if ((status != $1)) || ! grep -qF -- "$2" "$out/log"; then
    echo "'${*:3}' exited with $status. Expected $1 and '$2' in:" >&2
    cat "$out/log" >&2
    exit 1
  fi
}

# Usage: eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || { echo "'$*' never held." >&2 && exit 1; }
    sleep 0.01
  done
}

# All of a run's results but their times.
scores() { grep -v '"seconds"' "$1/results.json"; }

# A small model whose training has every kind of state.
cat >"$out/small.pbtxt" <<EOF
data { [np.sawtooth] {} }
test_tasks: 100
training { tasks: 4000 batch_size: 8 validation_tasks: 24 warm_up_steps: 0 soap_interval: 7 averaging: 0.2 }
experiment {
  name: "small"
  model { [np.conv_cnp] { network { channels: 8 levels: 3 } } }
  result { name: "direct" deployment { [np.direct] {} } }
  result { name: "ar" deployment { [np.autoregressive] {} } }
}
EOF
small=(tools/eval --config="$out/small.pbtxt" --threads=1)
