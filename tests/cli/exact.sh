#!/usr/bin/env bash
# Every sampler's estimates against exact values.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for sampler in $(all_samplers); do
  write_job job.yaml 8 0.44 "sampler: {name: $sampler}" "sample: {count: 1_000_000}" "train: {batch: 64}"
  # A short training leaves a bias that the weights must remove.
  expect 0 on 2 1 run job.yaml --set train.steps=200 --set output="$sampler-rough"
  matches_exact "$sampler-rough"
  holds "$sampler-rough" '.ess < 0.97 and pull(.variational_free_energy; .exact.free_energy) > 20'
  holds "$sampler-rough" '.observables.energy.error < 0.002 and .nmcmc.energy.tau_int > 0.55'

  for optimizer in soap adam; do
    run=$sampler-$optimizer
    expect 0 lanes run job.yaml --set train.steps=2000 --set train.optimizer=$optimizer \
      --set model.L=16 --set sample.count=1e5 --set output="$run"
    matches_exact "$run"
    holds "$run" '.ess > 0.5'
    # From cluster runs published with arXiv:2503.08918
    holds "$run" '.observables.abs_magnetization | .error += 0.00023 | pull(.; 0.70906) < 3'
  done

  expect 0 lanes run job.yaml --set train.steps=50 --set model.beta=0 --set output="$sampler-hot"
  matches_exact "$sampler-hot"
  holds "$sampler-hot" '.free_energy == null and pull(.observables.binder; 2 / (3 * 64)) < 4'
done
