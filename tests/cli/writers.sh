#!/usr/bin/env bash
# One writer in a folder, on nodes whose locks and clocks cannot be trusted. See cluster_mock.c.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
trap 'jobs -p | xargs -r kill -KILL 2>/dev/null || true; rm -rf "$scratch"' EXIT
export OMP_NUM_THREADS=1 MOCK_LOCKS=local ASAN_OPTIONS=verify_asan_link_order=0
mock=LD_PRELOAD=$TEST_BIN/libcluster_mock.so
here=(env "$mock" MOCK_HOST=first)
there=(env "$mock" MOCK_HOST=second)
hurried=("${there[@]}" MOCK_CLOCK_RATE=400) # to sit out the lease

# await_suspension PROCESS: fails if it ends instead.
await_suspension() {
  local state
  while state=$(ps -o state= -p "$1") && [[ $state != [TZ] ]]; do sleep 0.01; done
  [[ $state == T ]]
}

# ends_with STATUS PROCESS
ends_with() {
  local status=0
  wait "$2" 2>/dev/null || status=$?
  ((status == $1)) || fail "status $status, not $1, from a job in the background"
}

write_job job.yaml 4 0.4 "train: {steps: 10}" "sample: {count: 1000}"
expect 0 lanes run job.yaml --set output=whole

for MOCK_LOCKS in local none; do
  run=(lanes run job.yaml --set output="$MOCK_LOCKS")
  "${here[@]}" "${run[@]}" --set train.steps=1e9 2>/dev/null &
  first=$!
  await_file "$MOCK_LOCKS/job.yaml"
  find "$MOCK_LOCKS" -exec touch -d 2001-01-01 {} +
  expect 2 "${here[@]}" "${run[@]}" --set train.steps=1e9
  said "another lanes is running in $MOCK_LOCKS, on first"
  "${there[@]}" lanes status "$MOCK_LOCKS" >seen &
  expect 2 "${there[@]}" "${run[@]}" --set train.steps=1e9
  said "another lanes is running in $MOCK_LOCKS, on first"
  wait $!
  grep -q "running, training" seen || fail "another node does not see that it runs"

  # A copy is nobody's, and a killed job's folder is free at once on its node.
  cp -r "$MOCK_LOCKS" copy
  expect 75 "${here[@]}" lanes run job.yaml --set output=copy --set train.steps=1e9 --set wall_time=0.001
  kill -KILL $first
  ends_with 137 $first
  rm -r copy
  cp -r "$MOCK_LOCKS" copy
  expect 75 "${here[@]}" "${run[@]}" --set train.steps=1e9 --set wall_time=0.001
  ! grep -q waiting stderr || fail "it waited on the same node"

  # Elsewhere it waits once, even if copying the folder again and again has left several claims.
  cp -r copy/.writer/owner-* copy/.writer/guest-0
  find copy -exec touch -d 2100-01-01 {} +
  expect 0 "${hurried[@]}" lanes status copy
  said "stopped while training"
  expect 75 "${hurried[@]}" lanes run job.yaml --set output=copy --set train.steps=1e9 --set wall_time=0.001
  said "waiting up to 20 s to see whether lanes on first still runs"
  [[ $(grep -c "waiting up to" stderr) == 1 ]] || fail "it waited for each claim in turn"
  said "at training step"
  [[ ! -e copy/.writer ]] || fail "a claim was left"
  rm -r copy

  expect 0 env "$mock" OMP_WAIT_POLICY=passive mpirun --quiet --oversubscribe -np 2 \
    lanes run job.yaml --set output="ranks-$MOCK_LOCKS"
  same_bits whole "ranks-$MOCK_LOCKS"
done

# Suspended before each of its changes in turn, a writer that loses its claim makes no more of them.
# The folder starts with samples that must be set aside, and a damaged checkpoint.
expect 0 lanes run job.yaml --set output=start --set train.steps=8
flip_bit start/checkpoint.h5 50
contents() {
  find taken -type d | sort
  fingerprint taken
}
evictions=0
for ((change = 1; ; change++)); do
  rm -rf taken
  cp -r start taken
  "${here[@]}" MOCK_SUSPEND_AT=$change lanes run job.yaml --set output=taken 2>evicted &
  await_suspension $! || break
  expect 0 "${hurried[@]}" lanes run job.yaml --set output=taken --set sample.count=2000
  holds taken '.samples == 2000'
  before=$(contents | grep -v /.writer-)
  kill -CONT $!
  if ! wait $!; then
    grep -q "\(took it over\|may only be raised\)" evicted || fail "at change $change: $(<evicted)"
    ! grep -q "took it over" evicted || evictions=$((evictions + 1))
  fi
  [[ $(contents) == "$before" ]] || fail "a writer that was suspended at change $change wrote afterwards"
done
ends_with 0 $!
((evictions >= 12)) || fail "only $evictions writers lost their claim"

# It does not work on until its next commit, either.
"${here[@]}" lanes run job.yaml --set output=late --set train.steps=1e9 --set checkpoint.every=1h 2>evicted &
await_file late/job.yaml
kill -STOP $!
await_suspension $!
expect 2 "${here[@]}" lanes run job.yaml --set output=late --set train.steps=1e9
expect 75 "${hurried[@]}" lanes run job.yaml --set output=late --set train.steps=1e9 --set wall_time=0.001
kill -CONT $!
ends_with 1 $!

# Array tasks on different nodes share parents, also one whose trainer was killed.
write_job scan.yaml 4 0.1 "train: {steps: 10}" "sample: {count: 1000}" "scan: {model.beta: [0.2, 0.3, 0.4]}"
expect 0 lanes run scan.yaml --set output=alone
for MOCK_LOCKS in local none; do
  tasks=()
  for point in 0 1 2; do
    env "$mock" MOCK_HOST="node$point" lanes run scan.yaml --set output="tasks-$MOCK_LOCKS" --point $point 2>/dev/null &
    tasks+=($!)
  done
  for task in "${tasks[@]}"; do ends_with 0 "$task"; done
  for beta in 0.2 0.3 0.4; do same_bits {alone,tasks-$MOCK_LOCKS}/beta=$beta; done
done
"${here[@]}" MOCK_SUSPEND_AT=10 lanes run scan.yaml --set output=orphans --point 2 2>/dev/null &
await_suspension $!
kill -KILL $!
ends_with 137 $!
expect 0 "${hurried[@]}" lanes run scan.yaml --set output=orphans --point 2
said "still runs in orphans/beta=0.3"
same_bits {alone,orphans}/beta=0.4

# Of many that start a new run at once, one has it.
for node in 1 2 3 4; do
  env "$mock" MOCK_HOST="node$node" lanes run job.yaml --set output=race --set train.steps=1e9 2>"race$node" &
done
while (($(jobs -pr | wc -l) > 1)); do sleep 0.05; done
[[ $(cat race? | grep -c "another lanes is running") == 3 ]] || fail "not three refusals: $(cat race?)"
kill -TERM "$(jobs -pr)"
wait
