#!/usr/bin/env bash
# Every sampler gives the same bits on any layout and after any interruption.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for sampler in $(all_cases | tr : -); do
  write_case job.yaml "${sampler/-/:}" 16 "train: {steps: 20, batch: 150}" \
    "sample: {count: 5003, configurations: yes}"
  is_net job.yaml || printf '%s\n' "sample.chains: 5" "sample.thermalization: 20" >>job.yaml
  [[ $sampler != ising-han ]] ||
    echo "measure: {mutual_information: [square, chessboard], train_steps: 9, inner_samples: 8}" >>job.yaml
  expect 0 env OMP_NUM_THREADS=1 lanes run job.yaml --set output="$sampler"
  for layout in "1 2" "2 1" "3 1"; do
    read -r ranks threads <<<"$layout"
    expect 0 on "$ranks" "$threads" run job.yaml --set output="$sampler-$ranks-$threads"
    same_bits "$sampler" "$sampler-$ranks-$threads"
  done

  # Each invocation gets only a little further, in either stage. Two are on other layouts.
  stopped=(run job.yaml --set output="$sampler-stopped")
  for invocation in $(seq 1000); do
    launch=(lanes)
    ((invocation != 2)) || launch=(on 3 1)
    "${launch[@]}" "${stopped[@]}" --set wall_time=0.001 2>>"$sampler.log" </dev/null && break
    (($? == 75)) || fail "a stop is not status 75"
    ! grep -q 'after [0-9]* samples' "$sampler.log" || break
  done
  grep -qE 'at (training step|thermalization sweep)' "$sampler.log" || fail "training was never stopped"
  expect 0 lanes status "$sampler-stopped"
  said "stopped, trained"
  holds "$sampler-stopped" '.samples > 0 and .samples < 5003'
  expect 0 on 2 1 "${stopped[@]}" --set checkpoint.every=0
  same_bits "$sampler" "$sampler-stopped"
  [[ ! -e $sampler-stopped/segments ]] || fail "segments were left behind"

  expect 0 lanes run job.yaml --set output="$sampler-extended" --set sample.count=1001
  expect 0 on 2 1 run job.yaml --set output="$sampler-extended"
  same_bits "$sampler" "$sampler-extended"

  expect 0 lanes run job.yaml --set output="$sampler-seed" --set seed=2
  expect 1 h5diff "$sampler/samples.h5" "$sampler-seed/samples.h5" /samples/energy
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
