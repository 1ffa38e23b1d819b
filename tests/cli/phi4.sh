#!/usr/bin/env bash
# phi4 against exact and published values, and its samplers against each other.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# run_as NAME SAMPLER [ARGUMENT]...
run_as() {
  expect 0 lanes run job.yaml --set sampler.name="$2" --set output="$1" "${@:3}"
  holds "$1" '.verdict == "ok"'
}

write_phi4 job.yaml 16 "m2: 0.1, lambda: 0" "train: {steps: 300, batch: 64}" "sample: {count: 40000}"
for sampler in frontier flow hmc; do
  run_as "free-$sampler" $sampler
  matches_exact "free-$sampler"
  holds "free-$sampler" '(.exact.log_z + 9.601150875 | fabs) + (.exact.mass - 0.314924757 | fabs) < 1e-8'
  # shellcheck disable=SC2016 # jq's variables
  holds "free-$sampler" '.exact as $x | [(.observables, .nmcmc // empty | pull(.phi_squared; $x.phi_squared)),
    (.correlator | ., .nmcmc // empty | pull(.correlation_length; $x.correlation_length),
    (.mass, .effective_mass[1:][] | pull(.; $x.mass)))] | max < 4'
  holds "free-$sampler" '.correlator.mass.error < 0.005'
done

# By Gauss quadrature
write_phi4 job.yaml 3 "m2: -4, lambda: 8" "train: {steps: 200, batch: 64}" "sample: {count: 200000}"
run_as quadrature frontier
for gradient in reinforce reparameterization path; do
  run_as "quadrature-$gradient" flow --set train.gradient=$gradient --set train.steps=600
done
for run in quadrature*; do
  holds "$run" '.ess > 0.9 and pull(.log_z; 1.476528667) < 4'
done

# Published at github.com/qxxmax/fewterm-systems as -ln Z / N = -0.687599(20)
write_phi4 job.yaml 8 "kappa: 0.26, lambda: 0.022" "train: {steps: 500, batch: 64}"
for sampler in frontier flow; do
  run_as "weak-$sampler" $sampler
  holds "weak-$sampler" '.free_energy | .error += 2e-5 | pull(.; -0.687599) < 3'
done

# agree RUN...: every observable, with the first run's
agree() {
  expect 0 analyze --json "$@"
  jq -e '[.runs[] | [.observables[], .correlator.function[]]] | .[0] as $first |
    [.[1:][] | [., $first] | transpose[] | (.[0].value - .[1].value) / hypot(.[0].error; .[1].error) | fabs] |
    length > 10 and max < 4' stdout >/dev/null || fail "these disagree: $(analyze "$@")"
}

for couplings in "m2: -4, lambda: 6.975" "m2: -4, lambda: 4" "m2: -20, lambda: 1"; do
  rm -rf runs
  write_phi4 job.yaml 6 "$couplings" "train: {steps: 1000, batch: 64}"
  run_as runs/hmc hmc
  [[ $couplings == *-20* ]] || run_as runs/plain hmc --set sampler.clusters=no
  run_as runs/frontier frontier
  run_as runs/flow flow
  agree runs/*
done

# In wells as deep as the last, only cluster flips remove the domain walls of a disordered start.
expect 0 lanes run job.yaml --set sampler.name=hmc --set sampler.clusters=no --set output=stuck
expect 3 analyze stuck
said "starts disagree"

# In the ordered phase, a flow without tempering starves rare excitations at an ESS above 0.9.
write_phi4 job.yaml 6 "m2: -4, lambda: 3" "train: {steps: 1000, batch: 64}"
run_as ordered-frontier frontier
run_as ordered-hmc hmc
run_as ordered-plain hmc --set sampler.clusters=no
run_as ordered-flow flow
agree ordered-{frontier,hmc,plain,flow}
expect 0 lanes run job.yaml --set sampler.name=flow --set train.tempering=0 --set output=starved
expect 3 analyze starved
said "Pareto index"

# The zero mode dwarfs all else, and the default must still be right.
write_phi4 job.yaml 4 "m2: 0.001, lambda: 0" "train: {steps: 100}"
expect 0 lanes run job.yaml --set output=light
matches_exact light
holds light 'pull(.observables.phi_squared; .exact.phi_squared) < 4'

for refused in "m2: 0, lambda: 0|Z diverges" "kappa: 0.25, lambda: 0|Z diverges" "m2: 1, lambda: -1|out of range" \
  "m2: -10000, lambda: 1e-6|single precision" \
  "lambda: 1|either" "m2: -1, kappa: 0.1, lambda: 1|either" "m2: 1, lambda: 1, beta: 1|belongs only"; do
  write_phi4 job.yaml 6 "${refused%|*}"
  expect 2 lanes check job.yaml
  said "${refused#*|}"
done
expect 2 analyze --beta 1 runs/hmc
