#!/usr/bin/env bash
# A run that is killed again and again, often while it writes, ends with the same bits.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

RANDOM=1
for sampler in $(all_cases | tr : -); do
  write_case job.yaml "${sampler/-/:}" 16 "train: {steps: 300, batch: 64}" \
    "sample: {count: 1e6}"
  expect 0 lanes run job.yaml --set output="$sampler"
  killed=(lanes run job.yaml --set output="$sampler-killed")
  for attempt in $(seq 40); do
    status=0
    timeout --foreground -s KILL "$((30 + RANDOM % 10 * attempt))e-3" "${killed[@]}" \
      --set checkpoint.every=0 2>stderr || status=$?
    ((status == 0 || status == 137 || status == 124)) || fail "status $status after a kill"
  done
  expect 0 "${killed[@]}"
  same_bits "$sampler" "$sampler-killed"
done
