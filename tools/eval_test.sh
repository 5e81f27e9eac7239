#!/usr/bin/env bash
# The command line's contract: exit statuses, messages, and where files go.
source tools/testing.sh

export BUILD_WORKSPACE_DIRECTORY=$PWD BUILD_WORKING_DIRECTORY=$TEST_TMPDIR

# Usage: expect_eval STATUS TEXT FLAG...
expect_eval() { expect "$1" "$2" tools/eval "${@:3}"; }

main=--config=sawtooth_ardnp.pbtxt
expect_eval 0 '--test_tasks=FILE' --help
expect_eval 0 '[np.conv_gnp]' --list
expect_eval 2 '--config is needed'
expect_eval 2 "'confg'" --confg=x
expect_eval 2 "'seed'" "$main" --seed=x
expect_eval 2 '--threads must be' "$main" --threads=-1
expect_eval 2 '--only is given twice' "$main" --only=a --only=b
expect_eval 2 '--seed is given twice' "$main" -seed=1 --seed=2
expect_eval 2 '--test_tasks has no value' "$main" --test_tasks=
expect_eval 2 'an argument is empty' "$main" --test_tasks ''
expect_eval 0 'ardnp 0.' --version
expect_eval 2 'unexpected argument "x"' "$main" x
expect_eval 2 '--update_expected cannot go' "$main" --update_expected --seed=1
expect_eval 2 '--shard must be I/N' "$main" --shard=2/2
expect_eval 1 'Valid names: cpu, cuda' "$main" --device=gpu
expect_eval 1 'the device cuda:99 ' "$main" --device=cuda:99
expect_eval 1 'cannot read absent.pbtxt' --config=absent.pbtxt
expect_eval 1 'Valid names: ar_dnp, ' "$main" --only=x
expect_eval 1 'test_tasks is 0' "$main" --override='test_tasks: 0'

printf 'task,role,x,y\na,context,0,9e29\na,target,0,0\n' >"$TEST_TMPDIR/huge.csv"
expect_eval 1 'gives the task "a"' "$main" --only=conv_cnp --test_tasks=huge.csv \
  --override='training { tasks: 1 validation_tasks: 1 }
    experiment { name: "conv_cnp" model { [np.cnp] { encoder { [np.transformer] {} } } } }'

expect_eval 0 'Loaded conv_cnp' "$main" --only=conv_cnp --override='test_tasks: 3'
grep -q '"tasks": 3' "$TEST_TMPDIR/out/sawtooth_ardnp/results.json"

# A folder of configs with a shipped base, and the cycle of their expected scores.
mkdir "$TEST_TMPDIR/my.dir"
for name in a b; do
  echo 'base: "gp_ardnp.pbtxt" only: "exact_gp" test_tasks: 2' >"$TEST_TMPDIR/my.dir/$name.pbtxt"
done
expect_eval 1 'a.pbtxt expects no scores' --config=my.dir --check
expect_eval 0 'Updated the expected scores in my.dir/b.pbtxt' --config=my.dir --update_expected
expect_eval 0 'Report: out/my.dir/b/report.html' --config=my.dir/ --check
expect_eval 1 'not as expected' --config=my.dir/a.pbtxt --check --seed=1

# A table's stored model serves only that table, and its test rows stay apart.
cp examples/el_nino.csv "$out/table.csv"
table='[np.table] { path: "table.csv" task: "year" input: "month" output: "temperature" }'
echo "data { $table } training { tasks: 16 validation_tasks: 8 }
  experiment { name: 'a' model { [np.trivial] {} } result { name: 'a' deployment { [np.direct] {} } } }" \
  >"$out/table.pbtxt"
stored() { ls "$out"/tables/models/*.safetensors | wc -l; }
expect_eval 0 Report --config=table.pbtxt --output_dir=tables
expect_eval 0 'Loaded a' --config=table.pbtxt --output_dir=tables
sed -i s/23.11/23.12/ "$out/table.csv"
expect_eval 0 Report --config=table.pbtxt --output_dir=tables
(($(stored) == 2))
expect_eval 1 'their split have changed' --config=table.pbtxt --override='test_data { [np.table] { split_seed: 1 } }'
expect_eval 1 'is finite data' --config=table.pbtxt --override="data { [np.mixture] { part { $table } } }"
