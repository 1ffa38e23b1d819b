#!/usr/bin/env bash
# A scan's points depend on their values alone.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

common=("train: {steps: 40}" "sample: {count: 5000}")
write_job grid.yaml 4 0.1 "${common[@]}" "scan: {model.L: [4, 6], model.beta: [0.2, 0.3, critical]}"
points=("L="{4,6}",beta="{0.2,0.3,critical})

# same_scans FOLDER
same_scans() {
  local point
  for point in "${points[@]}"; do
    same_bits "runs/grid/$point" "$1/$point"
  done
}

expect 0 lanes check grid.yaml
said "# points: 6"
said "5  L=6,beta=critical, from point 2"
[[ ! -e runs ]] || fail "check wrote something"
expect 2 lanes sample grid.yaml
expect 0 lanes run grid.yaml
grep -q 'parent: "runs/grid/L=4,beta=0.3"' runs/grid/L=4,beta=0.2/job.yaml || fail "wrong parent"
[[ $(grep -h ^seed: runs/grid/*/job.yaml | sort -u | wc -l) == 6 ]] || fail "points share a seed"
expect 0 analyze --json runs/grid
jq -e '[.runs[].model | [.L, .beta]] | length == 6 and . == sort' stdout >/dev/null || fail "wrong runs"

write_job "listé one.yaml" 4 0.1 "${common[@]}" "Scan:" "- {model.beta: .30, model.L: 6}" "- model: {L: 4, beta: 2e-1}" \
  "- {model.L: 6, model.beta: Critical}" "- {model.L: 4, model.beta: 0.3}" "- {model.L: 6, model.beta: 0.2}" \
  "- {model.L: 4, model.beta: critical}" "- {model.L: 4, model.beta: 0.30}"
expect 0 on 3 1 run "listé one.yaml"
same_scans "runs/listé one"
expect 0 on 4 1 run grid.yaml --groups 2 --set output=groups
same_scans groups

# Ranges, aliases and variables. Only rank 0 has the variable, as on a cluster it may.
# shellcheck disable=SC2016 # for lanes to expand
write_job ranges.yaml '&L 4' 0.1 "${common[@]}" 'output: $PLACE/$$1' \
  "scan: {model.L: [*L, 6], model.beta: ['0.2:0.3:2', critical]}"
expect 2 lanes run ranges.yaml
said "PLACE is not set"
# shellcheck disable=SC2016 # a plain dollar
place='$HOME'
OMP_NUM_THREADS=1 expect 0 mpirun --oversubscribe --bind-to none \
  -np 1 env PLACE="$place" lanes run ranges.yaml : -np 1 lanes run ranges.yaml
same_scans "$place/\$1"
expect 0 lanes check "$place/\$1/L=6,beta=0.2/job.yaml"
said "holds this run, finished"

# As array tasks: the last first, which trains its ancestors, and then the rest all at once.
expect 0 lanes run grid.yaml --set output=tasks --point 5
expect 0 lanes status tasks
said "L=4,beta=0.2: not started"
said "L=4,beta=0.3: stopped, trained"
said "1 of 6 points finished"
seq 0 4 | OMP_NUM_THREADS=1 xargs -P 5 -n 1 lanes run grid.yaml --set output=tasks --point 2>stderr || fail "a task failed"
same_scans tasks

# Each invocation may take longer than the last, so that a slow machine gets there too.
for milliseconds in $(seq 10 10 5000); do
  lanes run grid.yaml --set output=stopped --set wall_time="${milliseconds}e-3" 2>/dev/null && break
  (($? == 75)) || fail "a stop is not status 75"
done
((milliseconds > 10)) || fail "the scan was never stopped"
same_scans stopped

# More points leave the old ones alone; another change is refused before anything is written.
before=$(fingerprint runs/grid/L=6,beta=0.2)
expect 0 lanes run grid.yaml --set scan.model.beta=0.1,0.15,0.2,0.3,critical
[[ $(fingerprint runs/grid/L=6,beta=0.2) == "$before" ]] || fail "a finished point changed"
before=$(fingerprint runs)
expect 2 lanes run grid.yaml --set train.batch=96 --set scan.model.L=4,5
said "train.batch was"
expect 2 lanes run grid.yaml --set scan=none
said "holds a scan"
expect 2 lanes run grid.yaml --point 6
expect 2 lanes run grid.yaml --set scan.model.L=5 --set sampler.name=van
said "sampler.name was"
expect 2 lanes run grid.yaml --set output=runs/new --set train.from=missing
expect 2 lanes run grid.yaml --set output=runs/new --set sample.count=1e14
expect 2 lanes run grid.yaml --set scan.model.L=4,2
said "in the scan at model.L=2"
[[ $(fingerprint runs) == "$before" ]] || fail "a refused scan wrote something"

expect 0 lanes check grid.yaml --set train.inherit=no --set output=fresh
! grep -q "from point" stdout || fail "train.inherit is ignored"
expect 2 lanes check grid.yaml --set scan.seed="$(seq -s , 1000)"
said "the limit is 4096"

# The largest scan is checked in the memory that it states.
OMP_NUM_THREADS=1 expect 0 /usr/bin/time -f %M lanes check grid.yaml --set output=large --set scan.model.L=4 \
  --set scan.model.beta=0.1:0.4:4096
stated=$(sed -n 's/.*at most \([0-9]*\).* MB of memory.*/\1/p' stdout)
[[ $(ldd "$LANES_BIN/lanes") == *asan* ]] || (($(<stderr) < stated * 1000 && stated < 120)) ||
  fail "it states $stated MB, and took $(<stderr) kB"

# A point that fails does not hold up the others.
write_job rates.yaml 8 0.4 "train: {steps: 100, warmup_steps: 0}" "sampler: {name: van}" "sample: {count: 1000}" \
  "scan: {train.learning_rate: [1e6, 1e-3]}"
expect 1 on 2 1 run rates.yaml
said "train.learning_rate=1000000: training diverged"
holds runs/rates '.samples == 1000'
