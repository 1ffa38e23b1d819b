#!/usr/bin/env bash
# Over many seeds, (estimate - exact) / error has mean 0 and spread 1, for every sampler.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for sampler in $(all_cases | tr : -); do
  write_case job.yaml "${sampler/-/:}" 8 "train: {steps: 300, batch: 64}" \
    "sample: {count: 40000}"
  seq 200 | OMP_NUM_THREADS=1 LANES_PROGRESS=none xargs -P "$(nproc)" -I{} \
    lanes run job.yaml --set seed={} --set output="$sampler/{}"
  analyze --json "$sampler"/* | jq -c '[.runs[] | .exact as $x |
    def pull(exact): (.value - exact) / .error;
    [(.log_z // empty | pull($x.log_z)), (.entropy // empty | pull($x.entropy)),
     (.observables, .nmcmc // empty |
      (.energy | pull($x.energy)), (.specific_heat | pull($x.specific_heat)))]] |
    transpose | map({mean: (add / length), spread: (map(. * .) | add / length | sqrt)})' >pulls.json
  echo "$sampler: $(<pulls.json)"
  jq -e 'length >= 2 and all((.mean | fabs) < 0.25 and .spread > 0.82 and .spread < 1.18)' \
    pulls.json >/dev/null || fail "$sampler's errors are not calibrated"
done
