#!/usr/bin/env bash
# The verdict passes healthy runs: two phases, one stable phase beside a metastable one, and chains.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

write_potts both.yaml 12 8 critical "train: {steps: 800, batch: 64}" "sample: {count: 20000}"
write_potts cold.yaml 20 10 1.8 "train: {steps: 600, batch: 64}" "sample: {count: 20000}"
write_potts chain.yaml 12 8 critical "sampler: {name: swendsen-wang}" "sample: {count: 200_000, chains: 8}"
write_job ising.yaml 16 critical "train: {steps: 800, batch: 64}" "sample: {count: 20000}"
for job in both cold chain ising; do
  seq 25 | OMP_NUM_THREADS=1 LANES_PROGRESS=none xargs -P "$(nproc)" -I{} \
    lanes run $job.yaml --set seed={} --set output="runs/$job-{}"
done
passed=$(analyze --json --force runs/* | jq '[.runs[] | select(.verdict == "ok")] | length')
echo "$passed of 100 healthy runs passed"
((passed >= 98)) || fail "too many false alarms"
