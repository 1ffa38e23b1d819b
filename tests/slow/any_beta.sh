#!/usr/bin/env bash
# Default settings give right answers deep in either phase, where a net can lose rare states.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for sampler in $(all_samplers); do
  for beta in 0.1 0.35 0.46 0.55 0.8 1.1 2; do
    write_job job.yaml 16 $beta "sampler: {name: $sampler}" "train: {batch: 128}"
    [[ $sampler != annealing ]] || echo "sample: {count: 10000}" >>job.yaml # each is a whole annealing
    expect 0 lanes run job.yaml --set output="$sampler-$beta"
    matches_exact "$sampler-$beta"
  done
done

# Two colours have an exact answer. A million samples show the loss of a single flipped site.
for sampler in $(all_nets); do
  for beta in 1.4 2.2; do
    write_potts job.yaml 2 8 $beta "sampler: {name: $sampler}" "train: {batch: 64}" "sample: {count: 1e6}"
    expect 0 lanes run job.yaml --set output="potts-$sampler-$beta"
    matches_exact "potts-$sampler-$beta"
  done
done
