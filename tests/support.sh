#!/usr/bin/env bash
# What the test scripts share. Sourcing it moves into a new, empty folder.
set -euo pipefail
source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export source_folder PATH=$LANES_BIN:$TEST_BIN:$PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Open MPI leaks, so under the sanitizers only processes without it are checked for that.
export OMPI_MCA_mca_base_env_list=ASAN_OPTIONS=detect_leaks=0
script=$(realpath "$0")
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

# await_file FILE
await_file() {
  until [[ -e $1 ]]; do sleep 0.02; done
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

# write_phi4 FILE L COUPLINGS [LINE]...
write_phi4() {
  printf '%s\n' "model: {name: phi4, L: $2, $3}" "${@:4}" >"$1"
}

# write_case FILE MODEL:SAMPLER L [LINE]...: a model with exact results, at a long correlation length.
write_case() {
  if [[ $2 == phi4:* ]]; then
    write_phi4 "$1" "$3" "m2: 0.2, lambda: 0" "sampler: {name: ${2#*:}}" "${@:4}"
  else
    write_job "$1" "$3" critical "sampler: {name: ${2#*:}}" "${@:4}"
  fi
}

# Every MODEL:SAMPLER from the program's own list, so that a new sampler faces these tests by itself.
all_cases() {
  local sampler model
  write_case list.yaml "ising:'?'" 8
  for sampler in $({ lanes check list.yaml 2>&1 || true; } | sed 's/.*not one of //; s/,//g'); do
    for model in ising phi4; do
      write_case list.yaml "$model:$sampler" 8
      ! lanes check list.yaml &>/dev/null || echo "$model:$sampler"
    done
  done
}

is_net() {
  [[ $(lanes check "$1") == *$'\ntrain:'* ]]
}

# fix_preparation FILE CHAINS SWEEPS: for a sampler that is no net, on any number of cores.
fix_preparation() {
  case $(lanes check "$1") in
  *$'\n  chains:'*) printf '%s\n' "sample.chains: $2" "sample.thermalization: $3" >>"$1" ;;
  *$'\n  sweeps:'*) printf '%s\n' "sample.population: 100" "sample.sweeps: $3" >>"$1" ;;
  esac
}

# These two list what takes the Ising model.
all_samplers() {
  all_cases | sed -n 's/^ising://p'
}

all_nets() {
  local sampler
  for sampler in $(all_samplers); do
    write_case list.yaml "ising:$sampler" 8
    ! is_net list.yaml || echo "$sampler"
  done
}

# holds RUN FILTER: a jq condition on the run's analysis.
holds() {
  analyze --json --force "$1" >analysis.json
  jq -e "def pull(e; x): (e.value - x) / (e.error + 1e-300) | fabs; .runs[0] | $2" analysis.json >/dev/null ||
    fail "$1 does not have: $2" "$(analyze --force "$1")"
}

# near RUN ESTIMATE RIGHT_VALUE ITS_ERROR WIDEST_ERROR: within 3.5 errors, in a run that is ok.
near() {
  holds "$1" ".verdict == \"ok\" and ($2 | .error < $5 and pull(.error = hypot(.error; $4); $3) < 3.5)"
}

matches_exact() {
  holds "$1" '.verdict == "ok"'
  # shellcheck disable=SC2016 # jq's variables
  holds "$1" '.exact as $x | [(.log_z // empty | pull(.; $x.log_z)),
    (.entropy // empty | pull(.; $x.entropy)), (.observables, .nmcmc // empty |
    pull(.energy; $x.energy), pull(.specific_heat; $x.specific_heat))] | max < 4'
}

same_bits() {
  local group other
  for other in /history /annealing /state/chain_sites; do
    ! h5ls "$1/samples.h5$other" &>/dev/null || break
  done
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

skip() {
  echo "SKIPPED: $*"
  exit 77
}

# flip_bit FILE OFFSET
flip_bit() {
  local byte
  byte=$(od -An -tu1 -j "$2" -N 1 "$1")
  printf '%b' "\\0$(printf %o $((byte ^ 1 << $2 % 8)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Runs this script again as root in new namespaces: in_namespaces --mount, or --net.
in_namespaces() {
  [[ -z ${IN_NAMESPACES:-} ]] || return 0
  local as_root=()
  ((EUID == 0)) || as_root=(--map-root-user)
  unshare "${as_root[@]}" "$@" true || skip "this machine does not allow unshare $*"
  IN_NAMESPACES=1 unshare "${as_root[@]}" "$@" bash "$script"
  exit
}
