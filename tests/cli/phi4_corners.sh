#!/usr/bin/env bash
# phi4 with default settings, far from the usual couplings.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# gives L COUPLINGS CONDITION [LINE]...
gives() {
  rm -rf run
  write_phi4 job.yaml "$1" "$2" "output: run" "${@:4}"
  expect 0 lanes run job.yaml
  holds run ".verdict == \"ok\" and $3"
}

# Two harmonic wells: ln Z = ln 2 + N m^4 / 4 lambda + sum over k of ln(pi / (2 |m^2| + k^2)) / 2.
gives 6 "m2: -10000, lambda: 1" '.ess > 0.99 and pull(.log_z; 899999843.0319096) < 4 and
  pull(.observables.specific_heat; 0.5) < 4'

# Soft wells, with values by quadrature. The last is too wide for frontier's grid.
gives 3 "kappa: 0.28, lambda: 0.002" '.ess > 0.99 and pull(.log_z; 22.4035305) < 4'
gives 3 "m2: -0.05, lambda: 0.001" '.ess > 0.99 and pull(.log_z; 6.7939863) < 4 and
  pull(.observables.susceptibility; 6.8509506) < 4'
gives 3 "m2: -0.001, lambda: 1e-8" '.ess > 0.99 and pull(.log_z; 228.1698332) < 4'

gives 8 "m2: -0.05, lambda: 0.001" '.ess > 0.99'
susceptibility=$(jq -c '.runs[0].observables.susceptibility' analysis.json)
gives 8 "m2: -0.05, lambda: 0.001" "(.observables.susceptibility | .error < 0.02 * .value and
  pull(.error = hypot(.error; $susceptibility.error); $susceptibility.value) < 4)" "sampler: {name: hmc}"

# Nearly massless fields
gives 3 "m2: 1e-8, lambda: 0" '.ess > 0.99 and pull(.log_z; .exact.log_z) < 4'
gives 3 "m2: 1e-4, lambda: 0" 'pull(.observables.phi_squared; .exact.phi_squared) < 4' "sampler: {name: hmc}"

# A net that is too poor is told to raise a limit only if it has one.
write_phi4 job.yaml 4 "m2: -4, lambda: 1" "sampler: {depth: 1, bias: no}" "sample: {count: 2000}"
expect 0 lanes run job.yaml --set output=limited --set train.steps=10
said "raise the limit"
expect 0 lanes run job.yaml --set output=unlimited --set train.learning_rate=1e-9
said "setting train.steps"
! grep -q "raise the limit" stderr || fail "there is no limit to raise"
