#!/usr/bin/env bash
# Usage: faults_test.sh [KILLS]
#
# Runs that are killed, interrupted or started twice end as an unbroken one does.
source tools/testing.sh
set -m # Or background jobs would ignore Ctrl-C.
kills=${1:-8}
RANDOM=1

expect 0 Report "${small[@]}" --output_dir="$out/whole"
same_as_whole() {
  cmp "$out"/whole/models/*.safetensors "$1"/models/*.safetensors
  diff <(scores "$out/whole") <(scores "$1")
}

# With a checkpoint at each step, many kills land in a write. A run that ends is
# compared, and the next begins.
killed=("${small[@]}" --output_dir="$out/killed" --checkpoint_seconds=0)
saved=0 resumed=0
while ((kills > 0 || resumed == 0)); do
  ((kills > -50))
  had_checkpoint=$(compgen -G "$out/killed/models/*/checkpoint" || true)
  status=0
  timeout --foreground --preserve-status -s KILL "$((RANDOM % 2)).$((RANDOM % 900 + 100))" "${killed[@]}" >"$out/log" 2>&1 || status=$?
  step=$(sed -n 's/^Resuming small after step //p' "$out/log")
  if [[ $step ]]; then
    ((step >= saved))
    saved=$step
    ((++resumed))
  fi
  if ((status == 0)); then
    same_as_whole "$out/killed"
    rm -r "$out/killed"
    saved=0
  else
    ((status == 137))
    [[ ! $had_checkpoint || -e $had_checkpoint ]] || compgen -G "$out/killed/models/*.safetensors"
    kills=$((kills - 1))
  fi
done
expect 0 Report "${killed[@]}"
same_as_whole "$out/killed"
echo "$resumed runs resumed from a checkpoint."

for signal in INT TERM; do
  "${small[@]}" --output_dir="$out/$signal" 2>"$out/stopped" &
  eventually compgen -G "$out/$signal/models/*/checkpoint"
  kill -STOP $!
  expect 1 "another run is writing $out/$signal" "${small[@]}" --output_dir="$out/$signal"
  kill -$signal $!
  kill -CONT $!
  eventually grep 'the same command continues it' "$out/stopped"
  wait
  step=$(sed -En 's/.*stopped at step ([0-9]+) of.*/\1/p' "$out/stopped")
  expect 0 "Resuming small after step $step" "${small[@]}" --output_dir="$out/$signal"
  same_as_whole "$out/$signal"
  diff <(ls -A "$out/whole/models") <(ls -A "$out/$signal/models")
done

# Retraining goes on too, past the models that it has finished.
retrain=("${small[@]}" --output_dir="$out/retrained" --retrain '--override=seeds: 2')
"${retrain[@]}" 2>"$out/stopped" &
eventually grep 'Training small: done' "$out/stopped"
kill -KILL $!
wait
expect 0 'Resuming small after step 500' "${retrain[@]}"
expect 1 0 grep -c unfinished <(ls "$out/retrained/models")

# Two runs that share their models train each once.
"${small[@]}" --output_dir="$out/first" >"$out/first.log" 2>&1 &
first=$!
eventually compgen -G "$out/first/models/*/checkpoint"
kill -STOP $first
"${small[@]}" --output_dir="$out/second" --model_dir="$out/first/models" >"$out/second.log" 2>&1 &
eventually grep 'Waiting, since another run is writing' "$out/second.log"
kill -CONT $first
eventually grep Report "$out/first.log"
eventually grep Report "$out/second.log"
wait
expect 1 0 grep -c Training "$out/second.log"
same_as_whole "$out/first"
diff <(scores "$out/whole") <(scores "$out/second")

fit=(tools/fit --data=examples/el_nino.csv --task=year --inputs=month --outputs=temperature
  --steps=100 --only=network --threads=1)
expect 0 Kept "${fit[@]}" --output_dir="$out/fit"
"${fit[@]}" --output_dir="$out/refit" >/dev/null 2>&1 &
until (($(compgen -G "$out/refit/.unfinished/*/*.safetensors" | wc -l) == 3)); do
  kill -0 $!
  sleep 0.01
done
kill -KILL $!
wait
expect 0 'Resuming network after step' "${fit[@]}" --output_dir="$out/refit"
cmp "$out"/{fit,refit}/model.safetensors
diff <(scores "$out/fit") <(scores "$out/refit")
diff <(ls -A "$out/fit") <(ls -A "$out/refit")
