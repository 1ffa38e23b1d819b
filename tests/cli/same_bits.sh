#!/usr/bin/env bash
# Every sampler gives the same bits on any layout and after any interruption.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# always_same NAME: of job.yaml, which asks for 5003 samples.
always_same() {
  local layout ranks threads invocation launch stopped
  expect 0 env OMP_NUM_THREADS=1 lanes run job.yaml --set output="$1"
  for layout in "1 2" "2 1" "3 1"; do
    read -r ranks threads <<<"$layout"
    expect 0 on "$ranks" "$threads" run job.yaml --set output="$1-$ranks-$threads"
    same_bits "$1" "$1-$ranks-$threads"
  done

  # Each invocation gets only a little further, in either stage. Two are on other layouts.
  stopped=(run job.yaml --set output="$1-stopped")
  for invocation in $(seq 1000); do
    launch=(lanes)
    ((invocation != 2)) || launch=(on 3 1)
    "${launch[@]}" "${stopped[@]}" --set wall_time=0.001 2>>"$1.log" </dev/null && break
    (($? == 75)) || fail "a stop is not status 75"
    ! grep -q 'after [0-9]* samples' "$1.log" || break
  done
  grep -qE 'at (training step|thermalization sweep|pilot trial)' "$1.log" || fail "training was never stopped"
  expect 0 lanes status "$1-stopped"
  said "stopped, trained"
  holds "$1-stopped" '.samples > 0 and .samples < 5003'
  expect 0 on 2 1 "${stopped[@]}" --set checkpoint.every=0
  same_bits "$1" "$1-stopped"
  [[ ! -e $1-stopped/segments ]] || fail "segments were left behind"

  expect 0 lanes run job.yaml --set output="$1-extended" --set sample.count=1001
  expect 0 on 2 1 run job.yaml --set output="$1-extended"
  same_bits "$1" "$1-extended"

  expect 0 lanes run job.yaml --set output="$1-seed" --set seed=2
  expect 1 h5diff "$1/samples.h5" "$1-seed/samples.h5" /samples/energy
}

common=("train: {steps: 20, batch: 150}" "sample: {count: 5003, configurations: yes}")
for sampler in $(all_cases | tr : -); do
  write_case job.yaml "${sampler/-/:}" 16 "${common[@]}"
  fix_preparation job.yaml 5 20
  [[ $sampler != ising-han ]] ||
    echo "measure: {mutual_information: [square, chessboard], train_steps: 9, inner_samples: 8}" >>job.yaml
  always_same "$sampler"
done

# write_spins SAMPLER [LINE]...: three dimensions, with a column for each term.
write_spins() {
  printf '%s\n' "model: {name: spins, shape: 4x3x3, boundary: cylinder, beta: 0.4, values: [-1, 0, 1], terms: {
    bonds: {clusters: [[[0, 0, 0], [1, 0, 0]], [[0, 0, 0], [0, 1, 0]], [[0, 0, 0], [0, 0, 1]]]},
    field: {J: 0.1, clusters: [[[0, 0, 0]]]}}}" "sampler: {name: $1}" "${common[@]}" "${@:2}" >job.yaml
}

# What a run chooses for itself is the same too: the thermalisation, the sweeps between samples, the schedule.
write_spins metropolis "sample.chains: 70"
always_same spins-metropolis
write_spins annealing "sample.population: 130"
always_same spins-annealing
write_spins annealing "sample.population: none"
always_same spins-unresampled
write_spins van
always_same spins-van

# A signal cuts their long steps and rounds short, and what they had begun leaves no trace.
for sampler in metropolis annealing; do
  write_job job.yaml 32 0.4 "sampler: {name: $sampler}" "sample: {count: 1500}"
  fix_preparation job.yaml 64 1000
  [[ $sampler != metropolis ]] || echo "sample.every: 500" >>job.yaml
  expect 0 lanes run job.yaml --set output="calm-$sampler"
  for ((stops = 0; ; stops++)); do
    : >stderr
    LANES_PROGRESS=log lanes run job.yaml --set output="signalled-$sampler" 2>stderr &
    until [[ -s stderr ]]; do sleep 0.005; done
    sleep "$((stops * stops))e-3"
    kill -USR1 $! 2>/dev/null || true
    wait $! && break
    (($? == 75)) || fail "a stop is not status 75"
  done
  ((stops > 0)) || fail "$sampler was never stopped"
  same_bits {calm,signalled}-$sampler
done

# The run's own choice of inner samples is the same too.
write_job job.yaml 8 critical "train: {steps: 20, batch: 150}" "sample: {count: 301}" \
  "measure: {mutual_information: square, train_steps: 9}"
expect 0 env OMP_NUM_THREADS=1 lanes run job.yaml --set output=chosen
expect 0 on 3 1 run job.yaml --set output=chosen-by-three
same_bits chosen chosen-by-three

# analyze shares a long run among its threads.
for sampler in han wolff; do
  write_job long.yaml 4 0.4 "sampler: {name: $sampler}" "train: {steps: 200}" "sample: {count: 300001}"
  expect 0 lanes run long.yaml --set output="long-$sampler"
  cmp <(OMP_NUM_THREADS=1 analyze --json "long-$sampler") <(OMP_NUM_THREADS=3 analyze --json "long-$sampler") ||
    fail "the analysis of $sampler depends on the threads"
  matches_exact "long-$sampler"
done
