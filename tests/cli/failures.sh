#!/usr/bin/env bash
# Bad arguments, bad files, divergence and signals.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

write_job typo.yaml 8 0.4 "train:" "  stpes: 10"
expect 2 on 3 1 run typo.yaml
[[ $(grep -c "typo.yaml:3: unknown key" stderr) == 1 ]] || fail "the error is not given just once"
write_job job.yaml 8 0.4 "sampler: {name: van}" "sample: {count: 1000}"
for arguments in "" "walk job.yaml" "run" "run missing.yaml" "run job.yaml --set" "run job.yaml -x" \
  "run job.yaml --set model.L" "run job.yaml --set model.L=4096" "status job.yaml"; do
  read -ra words <<<"$arguments"
  expect 2 lanes "${words[@]}"
done
expect 2 env LANES_SIMD=mmx lanes run job.yaml
expect 2 analyze
expect 2 analyze missing
expect 1 analyze job.yaml
for example in "$source_folder"/input/*.yaml job.yaml; do
  expect 0 lanes check "$example"
done
cp stdout resolved.yaml
expect 0 lanes check resolved.yaml
cmp stdout resolved.yaml || fail "the output of check does not read back"
[[ ! -e runs ]] || fail "something was written"

expect 1 lanes run job.yaml --set output=diverged --set train.learning_rate=1e6 \
  --set train.warmup_steps=0 --set checkpoint.every=0 --set train.steps=100
said "diverged"
expect 0 lanes run job.yaml --set output=rescued --set train.from=diverged --set train.steps=0
holds rescued '.log_weight_variance < 100'

expect 0 lanes run job.yaml --set output=untrained --set train.steps=0 --set model.L=32
expect 3 analyze --json untrained
jq -e '.runs[0] | .verdict == "unreliable" and (.reasons | length > 0) and (has("log_z") | not)
  and .variational_free_energy.value > .exact.free_energy' stdout >/dev/null || fail "wrong verdict"
expect 0 analyze --force untrained
said "ln Z"

expect 1 bash -c 'ulimit -f 2000; exec lanes run job.yaml --set train.steps=5 --set sample.count=2e5'
said "cannot write"
expect 0 lanes run job.yaml --set train.steps=5 --set sample.count=2e5

# stop_with SIGNAL PROCESS: of the job last started in the background
stop_with() {
  local status=0
  kill -s "$1" "$2"
  wait $! || status=$?
  ((status == 75)) || fail "status $status after SIG$1"
}

for signal in USR1 TERM INT; do
  endless=(run job.yaml --set train.steps=1e9 --set output="$signal")
  lanes "${endless[@]}" 2>/dev/null &
  await_file "$signal/job.yaml"
  expect 2 lanes "${endless[@]}"
  said "another lanes is running"
  expect 0 lanes status "$signal"
  said "running, training"
  stop_with "$signal" $!
done

# One rank's signal stops all, also while they sample; meanwhile analyze sees what is committed.
for case in $(all_cases); do
  write_case live.yaml "$case" 8 "train: {steps: 5}" "sample: {time: 1h}" "checkpoint: {every: 0}" "output: '$case'"
  fix_preparation live.yaml 8 5 # each sweep of it is committed
  OMP_NUM_THREADS=1 mpirun --quiet --oversubscribe -np 2 lanes run live.yaml 2>/dev/null </dev/null &
  await_file "$case/segments/0000000000000000.h5"
  holds "$case" '.samples > 0'
  stop_with TERM "$(pgrep -n -P $! -x lanes)"
done

# A rank that dies ends the others.
OMP_NUM_THREADS=1 mpirun --quiet --oversubscribe -np 2 lanes run job.yaml --set train.steps=1e9 --set output=dies \
  2>/dev/null </dev/null &
await_file dies/job.yaml
pkill -KILL -n -P $! -x lanes
! wait $! || fail "status 0 after a rank died"

# Another kind of CPU
expect 75 lanes run job.yaml --set output=moved --set train.steps=300 --set wall_time=0.001 --set sample.count=5e4
expect 0 env LANES_SIMD=portable lanes run job.yaml --set output=moved --set train.steps=300 --set sample.count=5e4
matches_exact moved
