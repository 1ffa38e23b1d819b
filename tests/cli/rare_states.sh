#!/usr/bin/env bash
# States that a run seldom or never draws count in its errors, and where they are common nothing is added.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export OMP_NUM_THREADS=1

# run_job NAME YAML
run_job() {
  echo "$2" >"$1.yaml"
  expect 0 lanes run "$1.yaml" --set output="$1"
}

# A flipped site lives about Q sweeps of a cluster algorithm. The first values are by enumeration,
# and the next is -2 + 4 (Q - 1) exp(-4 beta).
run_job long-lived "{model: {name: potts, states: 64, L: 3, beta: 3.2}, sampler: {name: swendsen-wang}}"
near long-lived .observables.energy -1.9992888 0 1e-3
near long-lived .observables.specific_heat 0.0295797 0 0.05
run_job frozen "{model: {name: potts, states: 64, L: 16, beta: 4}, sampler: {name: wolff}, seed: 2}"
near frozen .observables.energy -1.9999716 0 4e-5
holds frozen '.correlator.mass == null and (.withheld["correlator.mass"] | test("noise"))'

# A net takes the ordered colour from its first sites, and must still let them be the odd ones.
run_job early-site "{model: {name: potts, states: 19, L: 3, beta: 2.8063}, seed: 473507895}"
near early-site .log_z 53.46003712 0 6e-5
# Without anchors it loses some such states, and the error of ln Z shows that.
run_job unanchored "{model: {name: potts, states: 19, L: 3, beta: 2.8063}, train: {anchor_every: 0}}"
near unanchored .log_z 53.46003712 0 1e-3

# In deep wells the susceptibility is 1 / 8 lambda + 4 exp(-16 kappa).
run_job wells "{model: {name: phi4, L: 4, kappa: 0.9, lambda: 10000}, seed: 5}"
near wells .observables.susceptibility 1.473e-5 0 4e-6
near wells .nmcmc.susceptibility 1.473e-5 0 4e-6
run_job wells-by-hmc "{model: {name: phi4, L: 4, kappa: 0.8, lambda: 1000}, sampler: {name: hmc}}"
near wells-by-hmc .observables.susceptibility 1.3604e-4 3e-7 3e-5

# The chains hardly visit the ordered phase. The values are from multicanonical sampling.
run_job one-phase "{model: {name: potts, states: 10, L: 16, beta: 1.385}, sampler: {name: swendsen-wang}, seed: 2}"
near one-phase .observables.specific_heat 5.68 0.02 2
near one-phase .observables.binder -0.709 0.006 2
expect 0 analyze --json one-phase
jq -e '.runs[0] | .observables.binder == null and (.withheld["observables.binder"] | test("other phase")) and
  .observables.energy.error < 0.01' stdout >/dev/null || fail "only what hangs on the other phase should be withheld"
expect 0 analyze one-phase
said "Binder cumulant is withheld"

# These chains touch the ordered phase often, but never stay. The value is by enumeration.
run_job brief-visits "{model: {name: potts, states: 30, L: 3, beta: 1.2217}, sampler: {name: swendsen-wang}, seed: 925901934}"
analyze --json --beta 1.34387 brief-visits | jq -e '.runs[0].reweighted[0].observables.specific_heat |
  .error < 1 and (.value - 1.552142 | fabs) < 3 * .error' >/dev/null || fail "brief visits should not clear the doubt"

# Most of these runs see one flipped spin or none.
run_job replicas "{model: {name: ising, L: 8, beta: 1.25}, sampler: {name: wolff}, sample: {count: 1000}, scan: {seed: 1..200}}"
analyze --json replicas | jq -e '.runs[0].exact.specific_heat as $x | .combined.replicas[0] | .agree and
  (.observables.specific_heat | .error < 6e-4 and (.value - $x | fabs) < 2 * .error)' >/dev/null ||
  fail "the replicas' specific heat is wrong" "$(analyze replicas | tail -n 12)"

# The scatter of ln Z is 1.3e-5 here, and its error is no more than that.
run_job hot "{model: {name: ising, L: 16, beta: 0.1}, sample: {count: 20000}}"
near hot .log_z 180.027198 0 3e-5
holds hot '.train_steps <= 2048 and (.correlator | .ordered == false and .connected_function == .function)'

# Within the ordered phase the mass is 4 beta + 2 ln tanh(beta) for each of two particles.
run_job cold "{model: {name: ising, L: 16, beta: 1}, sampler: {name: swendsen-wang}, sample: {count: 400000}}"
near cold .correlator.mass 3.455 0.1 0.4
holds cold '.correlator | .ordered and .connected_length.value < 1 and .correlation_length.value > 900'
expect 0 analyze cold
said "connected length"
run_job broken "{model: {name: phi4, L: 16, m2: -4, lambda: 3}, sampler: {name: hmc}}"
near broken .correlator.mass 1.5 0.01 0.02
holds broken '.correlator | .connected_length.value < 1 and .correlation_length.value > 60'

# A net may pass through stray sites while it trains, however much they cost.
run_job icy "{model: {name: potts, states: 2, L: 4, beta: 89.163}, train: {steps: 400}, sample: {count: 10000}, seed: 227815765}"
matches_exact icy

# The bounds on mutual information share the doubt of its estimate. A frozen lattice has ln 2.
run_job frozen-parts "{model: {name: ising, L: 4, beta: 5.6146}, measure: {mutual_information: chessboard}, seed: 542412760}"
near frozen-parts .mutual_information.chessboard.lower_bound 0.69314718056 0 1e-3

# The cheapest droplets of this model are no boxes. The value is by enumeration.
run_job far-bonds "{model: {name: spins, L: 4, values: [-1.5, 1.5], beta: 0.090399, terms: {
  first: {J: 2.7972, clusters: [[[0, 0], [0, 3]], [[0, 0], [3, 2]], [[0, 0], [2, 0]]]},
  second: {clusters: [[[0, 0], [0, 1]], [[0, 0], [2, 0]]]}}}, sampler: {name: wolff}, seed: 655807114}"
near far-bonds '.correlator.connected_function[1]' 1.382045e-4 0 3e-4

# The second term needs two filled sites, which the run never has. The value is by enumeration.
run_job dilute "{model: {name: spins, shape: 5x2, boundary: cylinder, values: [0, 1], beta: 5.8976, terms: {
  first: {J: -1, clusters: [[[0, 0], [0, 0]]]},
  second: {J: -1, clusters: [[[0, 0], [-2, -1]], [[0, 0], [-1, 1]], [[0, 0], [1, 1]]]}}}, sampler: {name: metropolis}}"
near dilute .terms.second 3.0557e-8 0 1e-4

# Two of the 14 lowest states have m = 0. No chain gets there from the others, and annealing seldom does.
# Chains that start there show it. The value is by enumeration.
narrow_valley="name: spins, shape: 5x2, boundary: cylinder, values: [-1, 0, 1], terms: {
  first: {J: -1, clusters: [[[0, 0], [-1, 0], [-2, 1], [-2, 0]]]},
  second: {clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]}, third: {J: 0.16869, clusters: [[[0, 0], [0, 0]]]}}"
for seed in 1 6 947033311; do
  run_job "narrow-$seed" "{model: {$narrow_valley, beta: 72.705}, sampler: {name: metropolis}, seed: $seed}"
  holds "narrow-$seed" '.verdict == "unreliable" or pull(.observables.susceptibility; 65.286) < 3.5'
done
holds narrow-1 '.reasons[0] | test("or use")'
