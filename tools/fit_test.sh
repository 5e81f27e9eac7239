#!/usr/bin/env bash
# The README's example, and the exit statuses that scripts depend on.
source tools/testing.sh

fit=(tools/fit --data=examples/el_nino.csv --task=year --inputs=month --output_dir="$out")
predict=(tools/predict --model="$out/model.safetensors" --context=examples/known.csv)

expect 0 'Kept ' "${fit[@]}" --outputs=temperature --minutes=0.1
ls "$out"/{model.safetensors,config.pbtxt,results.json,report.html}
expect 0 'log_likelihood: ' "${predict[@]}" --targets=examples/asked.csv \
  --output="$out/forecast.csv" --samples=1
expect 0 "year,month,temperature$(printf ',temperature_%s' mean sd q025 q500 q975 sample_1)" \
  head -1 "$out/forecast.csv"
expect 0 '2010,7,21.11,' sed -n 2p "$out/forecast.csv"

"${predict[@]}" --targets=examples/asked.csv --output="$out/sites.csv" --suggest=2
expect 0 sensor_rank,variance_removed head -1 "$out/sites.csv"

printf 'role,year,month,temperature\ncontext,1,1,24\ntarget,1,2,25\n' >"$out/tasks.csv"
expect 0 gp tools/eval --config="$out/config.pbtxt" --only=gp \
  --test_tasks="$out/tasks.csv" --output_dir="$out/again"

expect 1 "line 1: no column 'rain'" "${fit[@]}" --outputs=rain
expect 1 "already has a column" "${predict[@]}" --targets="$out/forecast.csv" --output="$out/sites.csv"
expect 0 sensor_rank head -1 "$out/sites.csv"
expect 2 '--outputs are needed' "${fit[@]}"
expect 2 '--values cannot be' "${fit[@]}" --outputs=temperature --values=wet
expect 2 'would replace' "${predict[@]}" --targets="$out/sites.csv" --output="$out/sites.csv"
