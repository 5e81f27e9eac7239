#!/usr/bin/env bash
# Ranks under mpirun, and shards as a job array starts them, against one process.
source tools/testing.sh
export HOME=$out
# UCX makes Open MPI overwrite mmap, which the address sanitizer already has.
mpirun=("$MPIRUN" -n 2 --allow-run-as-root --oversubscribe --mca osc ^ucx --mca memory ^patcher
  --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo)

# A model's weights, one on each line.
weights() {
  local header
  header=$(od -An -tu8 -N8 "$1")
  od -An -v -tf4 -w4 -j $((8 + header)) "$1"
}

# Usage: within TOLERANCE MODEL MODEL
within() {
  paste <(weights "$2") <(weights "$3") | awk -v tolerance="$1" '
    { gap = $1 > $2 ? $1 - $2 : $2 - $1; if (gap > most) most = gap }
    END { print "Weights differ by at most", most + 0; exit !(NR > 1000 && most < tolerance) }'
}

# Ten steps of Adam, on batches that the ranks share unevenly, or that leave one idle.
for batch in 16 5 1; do
  ten="--override=training { tasks: $((10 * batch)) batch_size: $batch soap_interval: 0 averaging: 0 validations: 1 }"
  expect 0 Report "${small[@]}" "$ten" --output_dir="$out/one$batch"
  expect 0 Report "${mpirun[@]}" "${small[@]}" "$ten" --output_dir="$out/two$batch"
  within 1e-4 "$out"/{one,two}$batch/models/*.safetensors
done
expect 1 differ within 1e-4 "$out"/{one16,one5}/models/*.safetensors

# The same weights, scored by one process and by two.
expect 0 Report "${mpirun[@]}" "${small[@]}" --output_dir="$out/whole"
expect 0 'Loaded small' "${small[@]}" --output_dir="$out/alone" --model_dir="$out/whole/models"
diff <(scores "$out/whole") <(scores "$out/alone")

# One rank dies.
doomed=("${mpirun[@]}" bash -c 'echo $$ >"$0.$OMPI_COMM_WORLD_RANK"; exec "$@"' "$out/pid"
  "${small[@]}" --output_dir="$out/killed")
for rank in 0 1; do
  rm -rf "$out/killed"
  timeout 60 "${doomed[@]}" >"$out/died" 2>&1 &
  eventually compgen -G "$out/killed/models/*/checkpoint"
  kill -KILL "$(<"$out/pid.$rank")"
  wait $! && exit 1 || (($? != 124))
  # A process that has ended has no program, even before it is reaped.
  eventually test ! -e "/proc/$(<"$out/pid.$((1 - rank))")/exe"
  expect 0 'Resuming small after step' "${doomed[@]}"
  cmp "$out"/{whole,killed}/models/*.safetensors
done

# One rank is told to stop, as all are at Slurm's time limit.
rm -r "$out/killed"
"${doomed[@]}" >"$out/stopped" 2>&1 &
eventually compgen -G "$out/killed/models/*/checkpoint"
kill -TERM "$(<"$out/pid.1")"
wait
step=$(sed -En 's/.*stopped at step ([0-9]+) of.*/\1/p' "$out/stopped" | head -1)
expect 0 "Resuming small after step ${step:?}" "${doomed[@]}"
cmp "$out"/{whole,killed}/models/*.safetensors

for flag in '--seed=$OMPI_COMM_WORLD_RANK' '--shard=$OMPI_COMM_WORLD_RANK/2'; do
  expect 1 'the ranks differ in their configs' "${mpirun[@]}" \
    bash -c 'exec "$@" '"$flag" - "${small[@]}" --output_dir="$out/differ"
done

sweep=("${small[@]}" '--override=training { tasks: 80 } sweep { field: "channels" value: [4, 6, 8] }')
expect 0 Report "${sweep[@]}" --output_dir="$out/unsharded"
expect 0 'The last to end writes' "${sweep[@]}" --output_dir="$out/sharded" --shard=1/2
[[ $(grep -c 'Training.*done in' "$out/log") == 1 && ! -e $out/sharded/results.json ]]
expect 0 'Found the scores of ar/channels=6' "${sweep[@]}" --output_dir="$out/sharded" --shard=0/2
diff <(scores "$out/unsharded") <(scores "$out/sharded")
diff <(ls -A "$out/unsharded") <(ls -A "$out/sharded")

# All at once, with more shards than models.
for shard in 0 1 2 3; do
  "${sweep[@]}" --output_dir="$out/array" --shard=$shard/4 >"$out/shard$shard" 2>&1 &
  shards+=($!)
done
for shard in "${shards[@]}"; do wait "$shard"; done
[[ $(cat "$out"/shard? | grep -c Report:) == 1 && $(cat "$out"/shard? | grep -c 'Training.*done in') == 3 ]]
diff <(scores "$out/unsharded") <(scores "$out/array")
