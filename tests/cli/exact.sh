#!/usr/bin/env bash
# Every sampler's estimates against exact values.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for sampler in $(all_nets); do
  write_job job.yaml 8 0.44 "sampler: {name: $sampler}" "sample: {count: 1_000_000}" "train: {batch: 64}"
  # A short training leaves a bias that the weights must remove.
  steps=200
  [[ $sampler != frontier ]] || steps=50
  expect 0 on 2 1 run job.yaml --set train.steps=$steps --set output="$sampler-rough"
  matches_exact "$sampler-rough"
  holds "$sampler-rough" '.ess < 0.97 and pull(.variational_free_energy; .exact.free_energy) > 20'
  holds "$sampler-rough" '.observables.energy.error < 0.002 and .nmcmc.energy.tau_int > 0.55'

  for choice in soap:2000 adam:6000; do
    optimizer=${choice%:*}
    run=$sampler-$optimizer
    expect 0 lanes run job.yaml --set train.steps="${choice#*:}" --set train.optimizer="$optimizer" \
      --set model.L=16 --set sample.count=1e5 --set output="$run"
    matches_exact "$run"
    holds "$run" '.ess > 0.5'
    # From cluster runs published with arXiv:2503.08918
    holds "$run" '.observables.abs_magnetization | .error += 0.00023 | pull(.; 0.70906) < 3'
  done
done

for sampler in wolff swendsen-wang; do
  write_job job.yaml 16 0.44 "sampler: {name: $sampler}" "sample: {count: 200_000, chains: 5}"
  expect 0 on 2 1 run job.yaml --set output="$sampler"
  matches_exact "$sampler"
  holds "$sampler" '.observables.abs_magnetization | .error += 0.00023 | pull(.; 0.70906) < 3'
  holds "$sampler" '(has("log_z") | not) and .observables.energy.tau_int > 0.8'
  expect 0 lanes run job.yaml --set output="$sampler-short" --set sample.count=300
  expect 3 analyze "$sampler-short"
  said "raise sample.count"
done

# The control variate leaves frontier's energy far more precise than its chain's.
holds frontier-soap '.observables.energy.error < 0.4 * .nmcmc.energy.error'
expect 0 analyze --json frontier-soap wolff swendsen-wang
jq -e '.runs | .[0].comparison.reference == .[1].comparison.reference and
  (.[0] | .comparison.energy.cost / .core_seconds.sample / pow(.observables.energy.error; 2) - 1 |
  fabs < 1e-9) and ([.[1, 2].comparison.energy.ratio] | min == 1)' stdout >/dev/null ||
  fail "wrong comparison"

for sampler in $(all_samplers); do
  write_job job.yaml 8 0 "sampler: {name: $sampler}" "sample: {count: 400_000}"
  expect 0 lanes run job.yaml --set train.steps=50 --set output="$sampler-hot"
  matches_exact "$sampler-hot"
  holds "$sampler-hot" '.free_energy == null and pull(.observables.binder; 2 / (3 * 64)) < 4'
done
