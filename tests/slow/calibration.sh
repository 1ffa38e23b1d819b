#!/usr/bin/env bash
# Over many seeds, (estimate - exact) / error has mean 0 and spread 1, for every model and sampler.
# It prints the manual's table. With FULL=1 it takes every case. SEEDS and SAMPLES make it longer.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export LANES_PROGRESS=none

# calibrate MODEL EXACT SAMPLER [LINE]...: EXACT is JSON that adds to what analyze knows.
calibrate() {
  [[ -n ${FULL:-} || $3 != @(han|van|swendsen-wang|flow) ]] || return 0
  printf '%s\n' "model: {$1}" "sampler: {name: $3}" "sample: {count: ${SAMPLES:-10000}}" "${@:4}" \
    "scan: {seed: [$(seq -s , "${SEEDS:-200}")]}" >job.yaml
  rm -rf runs
  expect 0 on "$(nproc)" 1 run job.yaml
  analyze --json --force runs/job | jq -r --argjson given "$2" --arg name "$(cut -d , -f 1 <<<"${1#name: }") $3" '
    [.runs[] | (.exact + $given) as $x | def pull(exact): select(. != null and exact != null) | (.value - exact) / .error;
      (.log_z | {key: "NIS ln Z", pull: pull($x.log_z)}),
      (({key: (if .chains then "chain" else "NIS" end), of: .observables, i: .mutual_information.square},
        {key: "NMCMC", of: .nmcmc, i: .mutual_information.square.nmcmc}) |
        {key: "\(.key) overlap", pull: .of.overlap_squared | pull($x.overlap_squared)},
        {key: "\(.key) overlap Binder", pull: .of.overlap_binder | pull($x.overlap_binder)},
        {key: "\(.key) energy", pull: .of.energy | pull($x.energy)},
        {key: "\(.key) specific heat", pull: .of.specific_heat | pull($x.specific_heat)},
        {key: "\(.key) mutual information", pull: .i | pull($x.information)})] |
    group_by(.key)[] | (map(.pull) | add / length) as $mean |
    [$name, .[0].key, length, $mean, (map(pow(.pull - $mean; 2)) | add / (length - 1) | sqrt)] | @tsv' >pulls.tsv
  awk -F '\t' '{ printf "%-28s %-26s %d seeds, mean %5.2f, spread %4.2f\n", $1, $2, $3, $4, $5 }
    $3 < 200 || $4 < -0.25 || $4 > 0.25 || $5 < 0.82 || $5 > 1.18 { bad = 1 }
    END { exit bad || NR < 2 }' pulls.tsv || failed+=" $3 on {$1}"
}

failed=""
short="train: {steps: 120}"
square="measure: {mutual_information: square, train_steps: 300}"
for sampler in $(all_samplers); do
  calibrate "name: ising, L: 8, beta: critical" "{}" "$sampler" "train: {steps: 200, batch: 64}"
done
[[ -z ${FULL:-} ]] || calibrate "name: ising, L: 4, beta: 0.44" '{"information": 0.7016024}' frontier "$short" "$square"

write_potts exact.yaml 3 4 critical "$square"
potts=$(enumerate exact.yaml)
jq -e '.log_z - 34.172608138 | fabs < 1e-8' <<<"$potts" >/dev/null || fail "enumeration misses the transfer matrix's ln Z"
calibrate "name: potts, states: 3, L: 4, beta: critical" "$potts" frontier "$short" "$square"
for sampler in han wolff swendsen-wang; do
  calibrate "name: potts, states: 3, L: 4, beta: critical" "$potts" $sampler "$short"
done

# By a transfer matrix on 26 points, and its derivatives in a factor before the action
phi4='{"log_z": 1.47652867, "energy": 0.119185, "specific_heat": 0.36577}'
for sampler in frontier flow hmc; do
  calibrate "name: phi4, L: 3, m2: -4, lambda: 8" "$phi4" $sampler "$short"
done

write_job glass.yaml "4, couplings: gaussian" 1 "sampler: {name: annealing}" "sample: {count: 100}"
expect 0 lanes run glass.yaml
glass=$("$source_folder/tests/hunt/glass.py" runs/glass)
for sampler in annealing ${FULL:+frontier metropolis}; do
  calibrate "name: ising, L: 4, beta: 1, couplings: gaussian" "$glass" "$sampler" "$short"
done

# Resampling, with nets that are all but untrained. In a lighter field their weights have no finite variance.
resampled=("train: {steps: 5}" "sample.population: 64")
calibrate "name: ising, L: 10, beta: critical" "{}" frontier "${resampled[@]}"
[[ -z ${FULL:-} ]] || calibrate "name: potts, states: 3, L: 4, beta: critical" "$potts" frontier "${resampled[@]}"
[[ -z ${FULL:-} ]] || calibrate "name: phi4, L: 10, m2: 2, lambda: 0" "{}" frontier "${resampled[@]}"
[[ -z $failed ]] || fail "errors are not calibrated for$failed"
