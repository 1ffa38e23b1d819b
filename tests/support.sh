#!/usr/bin/env bash
# What the test scripts share. Sourcing it moves into a new, empty folder.
set -euo pipefail
source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export source_folder PATH=$LANES_BIN:$PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  [[ ! -s stderr ]] || sed 's/^/  stderr: /' stderr >&2
  exit 1
}

# expect STATUS COMMAND...: leaves the output in the files stdout and stderr.
expect() {
  local status=0
  "${@:2}" >stdout 2>stderr </dev/null || status=$?
  ((status == $1)) || fail "status $status, not $1, from: ${*:2}"
}

said() {
  grep -qF -- "$1" stderr stdout || fail "no mention of '$1'"
}

# on RANKS THREADS ARGUMENT...
on() {
  OMP_NUM_THREADS=$2 OMP_WAIT_POLICY=passive \
    mpirun --quiet --oversubscribe --bind-to none -np "$1" lanes "${@:3}"
}

# write_job FILE L BETA [LINE]...
write_job() {
  printf '%s\n' "model: {name: ising, L: $2, beta: $3}" "${@:4}" >"$1"
}

# write_potts FILE Q L BETA [LINE]...
write_potts() {
  printf '%s\n' "model: {name: potts, states: $2, L: $3, beta: $4}" "${@:5}" >"$1"
}

# The program's own list, so that a new sampler faces these tests by itself.
all_samplers() {
  write_job list.yaml 8 0.3 "sampler: {name: '?'}"
  { lanes check list.yaml 2>&1 || true; } | sed 's/.*not one of //; s/,//g'
}

all_nets() {
  local sampler
  for sampler in $(all_samplers); do
    lanes check list.yaml --set sampler.name="$sampler" | grep -q '^train:' && echo "$sampler"
  done
  true
}

# holds RUN FILTER: a jq condition on the run's analysis.
holds() {
  analyze --json --force "$1" >analysis.json
  jq -e "def pull(e; x): (e.value - x) / (e.error + 1e-300) | fabs; .runs[0] | $2" analysis.json >/dev/null ||
    fail "$1 does not have: $2" "$(analyze --force "$1")"
}

matches_exact() {
  holds "$1" '.verdict == "ok"'
  # shellcheck disable=SC2016 # jq's variables
  holds "$1" '.exact as $x | [(.log_z // empty | pull(.; $x.log_z)),
    (.entropy // empty | pull(.; $x.entropy)), (.observables, .nmcmc // empty |
    pull(.energy; $x.energy), pull(.specific_heat; $x.specific_heat))] | max < 4'
}

same_bits() {
  local group other=/history
  h5ls "$1/samples.h5$other" &>/dev/null || other=/state/chain_colours
  for group in /samples "$other"; do
    if ! h5diff "$1/samples.h5" "$2/samples.h5" "$group" >stdout || [[ -s stdout ]]; then
      fail "$group differs between $1 and $2"
    fi
  done
}

# The names and contents of everything in a folder.
fingerprint() {
  find "$1" -type f -print0 | sort -z | xargs -0 cksum
}
