#!/usr/bin/env bash
# The ways that a stage ends, progress, and the benchmark's output.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

write_job job.yaml 8 0.44
expect 0 lanes run job.yaml --set output=unlimited
matches_exact unlimited
holds unlimited '.ess > 0.98 and .samples == 100000'
expect 0 lanes run job.yaml --set output=by-ess --set train.target_ess=0.9
holds by-ess '.ess > 0.88 and .train_steps < 1000'
expect 0 env LANES_PROGRESS=line lanes run job.yaml --set output=by-time --set train.time=0.5 \
  --set sample.time=0.3
said "s left"
said $'\r'
holds by-time '.seconds.train >= 0.5 and .seconds.sample >= 0.3'
expect 0 lanes run job.yaml --set output=by-time --set train.time=0.5 --set sample.time=0.6
! grep -q $'\r' stderr || fail "a log has an updating line"
holds by-time '.seconds.sample >= 0.6'

expect 0 lanes bench --json job.yaml
jq -e '.cases[0] | .L == 8 and .draw.samples_per_second > 0 and .step.share_of_peak > 0' stdout \
  >/dev/null || fail "bench gave no figures"
