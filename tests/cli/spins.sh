#!/usr/bin/env bash
# Hamiltonians that are written in the job.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export OMP_NUM_THREADS=1 # some defaults depend on the number of cores
quick=("train: {steps: 300}" "sample: {count: 20000}")
nearest='[[[0, 0], [1, 0]], [[0, 0], [0, 1]]]'

# matches_enumeration RUN MODEL [OPTION]...: in every estimate that analyze shows. MODEL is JSON.
matches_enumeration() {
  holds "$1" '[.terms[].error] | max < 0.03'
  analyze --json "${@:3}" "$1" >analysis.json
  "$source_folder/tests/hunt/verify.py" "$2" <analysis.json || fail "$1 differs from the enumeration"
}

# The Ising model in both spellings. Kaufman's formula gives the values, and J is 1 by default.
write_job ising.yaml 8 0.3 "sampler: {name: wolff}" "${quick[@]}"
expect 0 lanes run ising.yaml
ising=$(analyze --json runs/ising | jq '.runs[0].observables')
printf '%s\n' "model: {name: spins, L: 8, beta: 0.3, values: [-1, 1], terms: {bonds: {clusters: $nearest}}}" \
  "${quick[@]}" "seed: 2" >written.yaml
for sampler in van annealing metropolis wolff swendsen-wang; do
  expect 0 lanes run written.yaml --set sampler.name=$sampler --set output=$sampler
  near $sampler .observables.energy -0.7124673727 0 0.01
  holds $sampler "$ising as \$ising | .observables | keys == (\$ising | keys) and all(to_entries[];
    \$ising[.key] as \$other | pull(.value | .error = hypot(.error; \$other.error); \$other.value) < 4)"
  holds $sampler '.terms.bonds.value + .observables.energy.value | fabs < 1e-9'
done
near van .log_z 50.6093304982 0 0.02
near annealing .log_z 50.6093304982 0 0.05

# Setting and scanning a coupling
stripes=$(jq -nc --argjson nearest "$nearest" '{name: "spins", L: 4, beta: 0.4, values: [-1, 1],
  terms: {nearest: {J: 1, clusters: $nearest}, diagonal: {J: -1, clusters: [[[0, 0], [1, 1]], [[0, 0], [1, -1]]]}},
  order: [[0.5, 0], [0, 0.5]]}')
with_diagonal() {
  jq -c ".terms.diagonal.J = $1" <<<"$stripes"
}
printf '%s\n' "model: $(jq . <<<"$stripes" | tr -d '\n')" "${quick[@]}" >stripes.yaml
expect 0 lanes run stripes.yaml --set model.terms.diagonal.J=-0.3 --set output=weaker
matches_enumeration weaker "$(with_diagonal -0.3)"
holds weaker '.sampler == "frontier" and .correlator.axes == [0, 1]'
expect 2 lanes run stripes.yaml --set output=weaker
said "model.terms"
expect 2 lanes check stripes.yaml --set model.terms.missing.J=1
said missing

cat stripes.yaml - >scan.yaml <<<'scan: {model.terms.diagonal.J: "-1:0:3"}'
expect 0 lanes run scan.yaml --set sampler.name=metropolis
for coupling in -1 -0.5 0; do
  matches_enumeration runs/scan/*"J=$coupling" "$(with_diagonal $coupling)"
done
expect 0 analyze --json runs/scan
jq -e '(.runs | length) == 3 and (.combined.replicas // [] | length) == 0' stdout >/dev/null ||
  fail "different couplings are taken for one model"

# Reweighting in a coupling, in a model with three values, no flip and a term of three sites
mixed='{"name": "spins", "shape": "3x3", "beta": 0.6, "values": [-1, 0, 1.5], "terms": {
  "pair": {"J": 0.5, "clusters": '$nearest'}, "square": {"J": -1.2, "clusters": [[[0, 0], [0, 0]]]},
  "triple": {"J": -0.25, "clusters": [[[0, 0], [1, 0], [0, -1]]]}}, "order": [["1/3", 0], [0, 0]]}'
printf '%s\n' "model: $mixed" "${quick[@]}" >mixed.yaml
for sampler in van annealing metropolis; do
  expect 0 lanes run mixed.yaml --set sampler.name=$sampler --set output=mixed-$sampler
  matches_enumeration mixed-$sampler "$mixed" --coupling square=-1.4:-1:3
  jq -e '.runs[0] | (.sampler != "metropolis") as $has_z | .reweighted_coupling |
    map(.J * 10 | round) == [-14, -12, -10] and all(.term == "square" and .supported and has("log_z") == $has_z and
    .terms.square.error < 0.02 and .observables.magnetization.error < 0.02)' analysis.json >/dev/null ||
    fail "$sampler does not reweight in a coupling"
done
expect 0 analyze --json --coupling pair=-30 mixed-van
jq -e '.runs[0].reweighted_coupling | length == 1 and (.[0] | (.supported | not) and .observables == null)' \
  stdout >/dev/null || fail "a coupling far away is supported"
expect 2 analyze --coupling missing=1 mixed-van
said missing

# What check prints is the same job.
for job in stripes mixed; do
  expect 0 lanes check $job.yaml --set sampler.name=metropolis --set output=again-$job
  cp stdout resolved.yaml
  expect 0 lanes check resolved.yaml
  grep -v '^# metropolis' resolved.yaml | cmp - stdout || fail "the output of check does not read back"
done
expect 0 lanes run resolved.yaml
h5diff {mixed-metropolis,again-mixed}/samples.h5 /samples || fail "the output of check is another job"

# Stopped and continued on another layout. Each invocation may take longer than the last.
for sampler in van annealing metropolis; do
  job=(run mixed.yaml --set "sampler.name=$sampler" --set "output=stopped-$sampler")
  expect 75 on 2 1 "${job[@]}" --set wall_time=1e-3
  for milliseconds in $(seq 20 40 5000); do
    lanes "${job[@]}" --set wall_time="${milliseconds}e-3" 2>stderr && break
    (($? == 75)) || fail "a stop is not status 75"
  done
  h5diff {mixed,stopped}-$sampler/samples.h5 /samples || fail "a restart changes the samples of $sampler"
done
