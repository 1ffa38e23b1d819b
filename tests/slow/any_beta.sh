#!/usr/bin/env bash
# Default settings give right answers deep in either phase, where a net can lose rare states.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for sampler in $(all_samplers); do
  for beta in 0.1 0.35 0.46 0.55 0.8 1.1 2; do
    write_job job.yaml 16 $beta "sampler: {name: $sampler}" "train: {batch: 128}"
    expect 0 lanes run job.yaml --set output="$sampler-$beta"
    matches_exact "$sampler-$beta"
  done
done
