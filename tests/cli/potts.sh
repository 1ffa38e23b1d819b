#!/usr/bin/env bash
# The Potts model, with every sampler, against exact values.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# Q, beta, ln Z and the energy at L = 4, by transfer matrix
known=("2 0.88 29.584726539 -1.7814235" "3 critical 34.172608138 -1.7100623"
  "12 critical 51.077533851 -1.7153848" "12 1.2 45.726510277 -0.6110926")
for sampler in $(all_samplers); do
  for line in "${known[@]}"; do
    read -r states beta log_z energy <<<"$line"
    run=$sampler-$states-$beta
    write_potts job.yaml "$states" 4 "$beta" "sampler: {name: $sampler}" "train: {steps: 500, batch: 64}"
    [[ $(lanes check job.yaml) != *chains:* ]] || echo "sample: {count: 1e6}" >>job.yaml
    expect 0 lanes run job.yaml --set output="$run"
    holds "$run" ".verdict == \"ok\" and .model.states == $states and .observables.energy.error < 0.01"
    holds "$run" "[(.log_z // empty | pull(.; $log_z)), pull(.observables.energy; $energy)] | max < 4"
  done
  holds "$sampler-2-0.88" '.exact | (.log_z - 29.584726539 | fabs) < 1e-8 and (.energy + 1.7814235 | fabs) < 1e-7'

  # Reweighting lands on Kaufman's values at another beta, and stops short of a far one.
  write_potts job.yaml 2 4 0.8 "sampler: {name: $sampler}" "train: {steps: 500, batch: 64}"
  expect 0 lanes run job.yaml --set output="$sampler-near"
  expect 0 analyze --json --beta 0:0.88:2 "$sampler-near"
  jq -e '.runs[0].reweighted | (.[0] | (.supported or has("observables")) | not) and (.[1] |
    [(.log_z // empty | (.value - 29.584726539) / .error),
     (.observables.energy | (.value + 1.7814235) / .error)] | map(fabs) | max < 4)' stdout >/dev/null ||
    fail "$sampler's reweighting is wrong"
done

# Two colours are the Ising model at half the beta, order parameter included.
write_potts job.yaml 2 16 0.88 "train: {steps: 1500, batch: 64}"
expect 0 lanes run job.yaml --set output=as-ising
matches_exact as-ising
holds as-ising '.observables.abs_magnetization | .error += 0.00023 | pull(.; 0.70906) < 3'

# Anchors, growth and the rare phase's share give the same bits on any layout, and after a stop.
write_potts job.yaml 12 16 1.46 "train: {steps: 40, batch: 70}" "sample: {count: 500, configurations: yes}"
expect 0 lanes run job.yaml --set output=whole
expect 75 lanes run job.yaml --set output=parts --set wall_time=0.001
expect 0 on 3 1 run job.yaml --set output=parts
same_bits whole parts

for bad in model.states=1 model.states=65 sampler.bias=yes model.name=ising; do
  expect 2 lanes check job.yaml --set $bad
done
for bad in 1:2 1:2:1 1:2:3:4 a -1 1,5; do
  expect 2 analyze --beta $bad whole
done
