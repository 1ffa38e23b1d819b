#!/usr/bin/env bash
# Runs that have lost a phase are caught, and their estimates withheld.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# caught RUN PART_OF_THE_REASON, right after the run
caught() {
  said "warning: $1 is unreliable"
  expect 3 analyze --json --beta 1.5 "$1"
  said "$2"
  jq -e '.runs[0] | [has("log_z", "observables", "reweighted"), (.histogram | has("nis", "phases"))] +
    [.histogram.raw == null] | any | not' stdout >/dev/null || fail "$1 shows estimates"
}

write_potts job.yaml 12 16 critical "train: {steps: 800, batch: 64, anchor_every: 0}" "sample: {count: 20000}"
for side in ordered:1.7 disordered:1.3; do
  name=${side%:*}
  expect 0 lanes train job.yaml --set model.beta="${side#*:}" --set output="$name"
  expect 0 lanes run job.yaml --set train.from="$name" --set train.steps=0 --set output="$name-moved"
  caught "$name-moved" "beyond its reach"
done
expect 0 lanes run job.yaml --set train.steps=0 --set output=untrained
caught untrained "train longer"

write_potts job.yaml 12 64 critical "sampler: {name: wolff}" "sample: {count: 20000, chains: 4}"
expect 0 lanes run job.yaml --set output=stuck
caught stuck "disordered starts disagree"

# Here the disordered starts order while they thermalise, so that all chains agree.
write_potts job.yaml 64 6 critical "sampler: {name: swendsen-wang}" \
  "sample: {count: 20000, chains: 2, thermalization: 100_000}"
expect 0 lanes run job.yaml --set output=agreeing
caught agreeing "missed one"

# The gap above the ground state is not the valley between the phases.
write_potts job.yaml 64 6 critical "train: {steps: 500, batch: 32}" "sample: {count: 40000}"
expect 0 lanes run job.yaml --set output=gapped
holds gapped '.verdict == "ok" and (.histogram.phases | pull(.disordered_weight; 1 / 65) < 6 and .latent_heat.value > 1.3)'
