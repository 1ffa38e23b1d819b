#!/usr/bin/env bash
# Among poorly trained nets whose verdict is ok, under 1% are off by more than four errors in anything.
# Prints the manual's table. SEEDS makes it longer.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export LANES_PROGRESS=none

# try NAME MODEL SAMPLER STEPS
try() {
  printf '%s\n' "model: {$2}" "sampler: {name: $3}" "sample: {count: 30000}" \
    "scan: {train.steps: [$4], seed: [$(seq -s , "${SEEDS:-25}")]}" >"$1.yaml"
  expect 0 on "$(nproc)" 1 run "$1.yaml"
  { analyze --json "runs/$1" || true; } | jq -c --arg name "$1" '.runs[] | .exact as $x |
    def pull(exact): (.value - exact) / .error | fabs;
    {$name, ess, ok: (.verdict == "ok"), worst: ([(.log_z // empty | pull($x.log_z)), (.observables, .nmcmc // empty |
      select(. != null) | (.energy | pull($x.energy)), (.specific_heat | pull($x.specific_heat)))] | max)}' >>runs.json
}

try frontier "name: ising, L: 12, beta: critical" frontier 6,12,20,35
try han "name: ising, L: 8, beta: 0.44" han 10,40,70,100
try van "name: ising, L: 8, beta: 0.5" van 0,30,60,100
try potts "name: potts, states: 2, L: 8, beta: critical" frontier 3,8,16,30
try phi4 "name: phi4, L: 8, m2: 0.3, lambda: 0" frontier 0,10,20,40

jq -rs 'group_by([.ess >= 0.001, .ess >= 0.01, .ess >= 0.1, .ess > 0.5])[] |
  "ESS \(map(.ess) | "\(min) to \(max)"): \(length) runs, \(map(select(.ok)) | length) ok, \(map(select(.worst > 4)) | length) off"' runs.json
jq -es 'map(select(.ess <= 0.5)) | (map(.ess) | min < 0.002) and
  (map(select(.ok)) | length >= 100 and (map(select(.worst > 4)) | length) < 0.01 * length)' runs.json >/dev/null ||
  fail "$(jq -c 'select(.worst > 4)' runs.json)"
