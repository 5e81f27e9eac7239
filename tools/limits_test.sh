#!/usr/bin/env bash
# Past each stated limit comes a quick refusal, within 2 GB of memory.
source tools/testing.sh
ulimit -d 2000000

# Usage: refused TEXT OVERRIDE
refused() {
  expect 1 "$1" timeout 30 "${small[@]}" --output_dir="$out/refused" --override="$2"
}
model() { echo "experiment { name: 'small' model { $1 } }"; }

refused 'at most 1048576 cells' "$(model '[np.conv_cnp] { network { domain { lower: 0 upper: 1e9 } } }')"
refused 'outside the model' 'data { [np.sawtooth] { layout { max_input: 1e9 } } }
  sweep { field: "points_per_unit" value: 1e9 }'
refused 'more than 100000000 parameters' "$(model '[np.conv_cnp] { network { channels: 512 kernel: 15 levels: 12 } }')"
refused 'more than 300000000 parameters' "seeds: 100 $(model '[np.conv_cnp] { network { channels: 512 levels: 8 } }')"
refused 'too deep' "$(model "$(printf '[np.scaled] { base { %.0s' {1..2000})")"
refused 'more than 512 combinations' "$(for field in seed targets max_context tasks channels; do
  echo "sweep { field: '$field' value: [$(seq -s, 1 200)] }"
done)"
refused 'input coordinates' 'test_tasks: 1000000 sizes { targets: 1000000 }'
refused 'samples is 2000000' "experiment { name: 'small' result { name: 'many'
  deployment { [np.latent_sampling] { samples: 2000000 } } } }"
refused 'training batch' 'test_tasks: 1 sizes { targets: 1000000 } training { batch_size: 4096 }'

expect 0 Kept tools/fit --data=examples/el_nino.csv --task=year --inputs=month \
  --outputs=temperature --output_dir="$out" --steps=1 --only=gp --threads=1
predict=(timeout 30 tools/predict --model="$out/model.safetensors" --output="$out/answer.csv"
  --targets=examples/asked.csv)
expect 2 '--samples must be' "${predict[@]}" --samples=1000000000
awk 'BEGIN { print "year,month"; for (i = 0; i < 100000; ++i) print i ",1" }' >"$out/many.csv"
expect 1 'their samples' "${predict[@]/examples\/asked.csv/$out/many.csv}" --samples=10000
truncate -s 10G "$out/model.safetensors" "$out/small.pbtxt"
expect 1 'the limit is 536870912' "${predict[@]}"
refused 'the limit is 1048576' 'seed: 1'
