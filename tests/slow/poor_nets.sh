#!/usr/bin/env bash
# Among poorly trained nets whose verdict is ok, under 1% are off by more than four errors in anything.
# Prints the manual's table. SEEDS makes it longer.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export LANES_PROGRESS=none

# try NAME MODEL SAMPLER STEPS
try() {
  printf '%s\n' "model: {$2}" "sampler: {name: $3}" "sample: {count: 30000}" \
    "scan: {train.steps: [$4], seed: [$(seq -s , "${SEEDS:-20}")]}" >"$1.yaml"
  expect 0 on "$(nproc)" 1 run "$1.yaml"
  : >stderr
  analyze --json --force "runs/$1" 2>/dev/null | jq -c --arg name "$1" '.runs[] | .exact as $x |
    def pull(exact): (.value - exact) / .error | fabs;
    {$name, ess, tail_index, tau_weights, out_of_reach, ok: (.verdict == "ok"), worst: ([(.log_z // empty | pull($x.log_z)), (.observables, .nmcmc // empty |
      select(. != null) | (.energy | pull($x.energy)), (.specific_heat | pull($x.specific_heat)))] | max)}' >>runs.json
}

try frontier "name: ising, L: 12, beta: critical" frontier 12,35,60,80,100
try han "name: ising, L: 8, beta: 0.44" han 40,100,130,160,200
try van "name: ising, L: 8, beta: 0.5" van 60,100,150,200,260
try potts "name: potts, states: 2, L: 8, beta: critical" frontier 8,30,50,70,90
try phi4 "name: phi4, L: 8, m2: 0.3, lambda: 0" frontier 10,40,60,80,100

jq -rs 'group_by([.ess >= 0.001, .ess >= 0.01, .ess >= 0.1, .ess > 0.5])[] |
  "ESS \(map(.ess) | "\(min) to \(max)"): \(length) runs, \(map(select(.ok)) | length) ok, \(map(select(.ok and .worst > 4)) | length) of those off"' runs.json
jq -es 'map(select(.ess <= 0.5)) | (map(.ess) | min < 0.002) and
  (map(select(.ok)) | length >= 100 and (map(select(.worst > 4)) | length) < 0.01 * length)' runs.json >/dev/null ||
  fail "$(jq -c 'select(.ok and .worst > 4)' runs.json)"
