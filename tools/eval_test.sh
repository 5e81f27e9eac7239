#!/usr/bin/env bash
# The command line's contract: exit statuses, messages, and where files go.
set -uo pipefail

export BUILD_WORKSPACE_DIRECTORY=$PWD BUILD_WORKING_DIRECTORY=$TEST_TMPDIR
failures=0

# Usage: expect STATUS TEXT FLAG...
expect() {
  local output
  output=$(tools/eval "${@:3}" 2>&1)
  local status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    echo "eval ${*:3}: wanted status $1 and '$2', got $status and: $output"
    ((++failures))
  fi
}

main=--config=sawtooth_ardnp.pbtxt
expect 0 '--test_tasks=FILE' --help
expect 0 '[np.conv_gnp]' --list
expect 2 '--config is needed'
expect 2 "'confg'" --confg=x
expect 2 "'seed'" "$main" --seed=x
expect 2 '--threads must be' "$main" --threads=-1
expect 2 '--only is given twice' "$main" --only=a --only=b
expect 2 '--seed is given twice' "$main" -seed=1 --seed=2
expect 2 '--test_tasks has no value' "$main" --test_tasks=
expect 2 'unexpected argument "x"' "$main" x
expect 2 '--update_expected cannot go' "$main" --update_expected --seed=1
expect 2 '--shard must be I/N' "$main" --shard=2/2
expect 1 'Valid names: cpu, cuda' "$main" --device=gpu
expect 1 'the device cuda:99 ' "$main" --device=cuda:99
expect 1 'cannot read absent.pbtxt' --config=absent.pbtxt
expect 1 'Valid names: ar_dnp, ' "$main" --only=x
expect 1 'test_tasks is 0' "$main" --override='test_tasks: 0'

printf 'task,role,x,y\na,context,0,9e29\na,target,0,0\n' >"$TEST_TMPDIR/huge.csv"
expect 1 'gives the task "a"' "$main" --only=conv_cnp --test_tasks=huge.csv \
  --override='training { tasks: 1 validation_tasks: 1 }
    experiment { name: "conv_cnp" model { [np.cnp] { encoder { [np.transformer] {} } } } }'

expect 0 'Loaded conv_cnp' "$main" --only=conv_cnp --override='test_tasks: 3'
grep -q '"tasks": 3' "$TEST_TMPDIR/out/sawtooth_ardnp/results.json" || ((++failures))

# A folder of configs with a shipped base, and the cycle of their expected scores.
mkdir "$TEST_TMPDIR/my.dir"
for name in a b; do
  echo 'base: "gp_ardnp.pbtxt" only: "exact_gp" test_tasks: 2' >"$TEST_TMPDIR/my.dir/$name.pbtxt"
done
expect 1 'a.pbtxt expects no scores' --config=my.dir --check
expect 0 'Updated the expected scores in my.dir/b.pbtxt' --config=my.dir --update_expected
expect 0 'Report: out/my.dir/b/report.html' --config=my.dir/ --check
expect 1 'not as expected' --config=my.dir/a.pbtxt --check --seed=1

exit "$failures"
