#!/usr/bin/env bash
# A model that is wrong, or beyond a limit, is refused quickly with its line and cause. One at the limit is taken.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# write_model LINE...: lines are keys of the model, unless they have a section of their own, as in sampler.name.
write_model() {
  printf '%s\n' "sample: {count: 100}" "model:" "$@" | sed -E '3,$ { /^!?[a-z]+\./! s/^/  / }; s/!(.*)/\1 # wrong/' >job.yaml
}

# refused CAUSE LINE...: the line that starts with ! is to blame, and CAUSE is a pattern.
refused() {
  write_model "${@:2}"
  local line
  line=$(sed -n '/# wrong/=' job.yaml)
  expect 2 timeout 20 lanes run job.yaml
  grep -qiE "job\.yaml:$line:.*($1)" stderr || fail "line $line is not blamed for '$1' in:" "$(cut -c -150 job.yaml)"
  [[ $(ls -A) == $'job.yaml\nstderr\nstdout' ]] || fail "something was written"
}

# taken LINE...
taken() {
  write_model "$@"
  expect 0 lanes check job.yaml
}

# list FORMAT COUNT: the numbers from 1 to COUNT in printf's FORMAT, with commas between.
list() {
  seq "$2" | xargs printf "$1, " | sed 's/, $//'
}

ising=("name: ising" "beta: 0.3")
chain="sampler.name: metropolis"

# Geometry
refused 3 "${ising[@]}" "!L: 2"
refused 3 "${ising[@]}" "!shape: 8x2"
refused 3 "${ising[@]}" "boundary: cylinder" "!shape: 2x8"
refused 2 "${ising[@]}" "boundary: open" "!shape: 8x1"
taken "${ising[@]}" "boundary: open" "L: 2"
taken "${ising[@]}" "boundary: cylinder" "shape: 3x2"
refused 4096 "${ising[@]}" "!shape: 4097x4"
refused 4096 "${ising[@]}" "!shape: 4294967300"
refused sites "${ising[@]}" "!shape: 256x256x257"
refused sites "${ising[@]}" "!shape: 4096x4096x4096"
refused sites "${ising[@]}" "dimensions: 3" "!L: 257"
taken "${ising[@]}" "shape: 4096" "$chain"
taken "${ising[@]}" "shape: 256x256x256" "sampler.name: wolff"
refused dimensions "${ising[@]}" "L: 4" "!dimensions: 4"
refused dimensions "${ising[@]}" "L: 4" "!dimensions: 0"
for shape in 4x4x4x4 4x x4 4x-4 4.5x4 wide; do
  refused shape "${ising[@]}" "!shape: $shape"
done
refused shape "${ising[@]}" "L: 4" "!shape: 4x6"
refused dimension "${ising[@]}" "shape: 4x4x4" "!lattice: triangular"
refused dimension "${ising[@]}" "shape: 16" "!lattice: triangular"
refused triangular "${ising[@]}" "L: 4" "!lattice: kagome"
refused cylinder "${ising[@]}" "L: 4" "!boundary: twisted"
refused periodic "${ising[@]}" "L: 4" "boundary: open" "!measure.correlator: true"
refused even "${ising[@]}" "shape: 4x4x3" "!measure.mutual_information: strip"

# Keys of another model
for key in "J: -1" "field: 0.1" "order: [[0.5, 0]]"; do
  refused "${key%%:*}" "name: potts" "states: 3" "L: 4" "beta: 1" "!$key"
done

# Order
refused order "${ising[@]}" "L: 5" "!order: [[0.5, 0]]"
refused order "${ising[@]}" "shape: 6x4" "!order: [[1/3, 1/3]]"
refused order "${ising[@]}" "L: 6" "!order: [[1/0, 0]]"
refused dimension "${ising[@]}" "L: 4" "!order: [[0.5, 0.5, 0.5]]"
refused 8 "${ising[@]}" "L: 16" "!order: [$(list '[%d/16, 0]' 9)]"
taken "${ising[@]}" "L: 16" "order: [$(list '[%d/16, 0]' 8)]"
taken "${ising[@]}" "shape: 6x4" "boundary: cylinder" "order: [[1/3, 1/3]]"

# Values and terms
spins=("name: spins" "beta: 0.3")
pair="{clusters: [[[0, 0], [1, 0]]]}"
two=("${spins[@]}" "values: [-1, 1]")
refused values "${spins[@]}" "L: 4" "!values: [1]" "terms: {a: $pair}"
refused values "${spins[@]}" "L: 4" "!values: [1, 0, 1]" "terms: {a: $pair}"
refused comma "${spins[@]}" "L: 4" "!values: [0,5, 1]" "terms: {a: $pair}"
refused 64 "${spins[@]}" "L: 4" "!values: [$(list %d 65)]" "terms: {a: $pair}"
taken "${spins[@]}" "L: 4" "values: [$(list %d 64)]" "terms: {a: $pair}"

# bad_term CAUSE SHAPE CLUSTERS: among good terms, so that the line tells which.
bad_term() {
  refused "$1" "${two[@]}" "shape: $2" "terms:" "  before: $pair" "  !bad: {clusters: $3}" "  after: $pair"
}
bad_term wraps 4x6 "[[[0, 0], [4, 0]]]"
bad_term wraps 6x4 "[[[0, 0], [1, 0]], [[0, -2], [1, 1], [0, 2]]]"
bad_term dimension 4x4 "[[[0, 0], [1, 0, 0]]]"
bad_term dimension 4x4 "[[[0], [1]]]"
bad_term "offset|whole" 4x4 "[[[0, 0], [0.5, 0]]]"
bad_term "offset|empty" 4x4 "[[]]"
bad_term 16 64x64 "[[[0, -8], [0, 9]]]"
bad_term 32 64x64 "[[$(list '[0, 0]%.0s' 33)]]"
taken "${two[@]}" "shape: 6x4" "terms: {a: {clusters: [[[0, 0], [4, 0]]]}}"
taken "${two[@]}" "L: 64" "terms: {a: {clusters: [[[0, -8], [0, 7]]]}}"

refused 16 "${two[@]}" "L: 4" "!terms: {$(list "t%d: $pair" 17)}"
taken "${two[@]}" "L: 4" "terms: {$(list "t%d: $pair" 16)}"

# clusters COUNT OFFSETS: that many different clusters in one term.
clusters() {
  jq -nr "[range($1) as \$i | [[1 + \$i % 15, (\$i / 15 | floor)], (range($2 - 1) | [0, . % 16])]] |
    \"terms: {a: {clusters: \(tojson | gsub(\",\"; \", \"))}}\""
}
refused 64 "${two[@]}" "L: 32" "!$(clusters 65 2)"
refused 256 "${two[@]}" "L: 32" "!$(clusters 52 5)"
taken "${two[@]}" "L: 32" "$(clusters 64 4)"
taken "${two[@]}" "L: 32" "$(clusters 8 32)"

# A critical point that the program does not know
refused critical "name: ising" "L: 4" "field: 0.1" "!beta: critical"
refused critical "name: ising" "shape: 16" "!temperature: critical"
refused critical "name: ising" "L: 6" "lattice: triangular" "J: -1" "!beta: critical"
refused critical "name: potts" "states: 5" "L: 4" "dimensions: 3" "!beta: critical"
refused critical "name: spins" "L: 4" "values: [-1, 0, 1]" "terms: {a: $pair}" "!beta: critical"

# not_by SAMPLERS LINE...
not_by() {
  local sampler
  for sampler in $1; do
    refused "" "${@:2}" "!sampler.name: $sampler"
    grep -q "Samplers that take.*annealing" stderr || fail "$sampler does not name the samplers that would do"
  done
}

# by SAMPLERS LINE...
by() {
  local sampler
  for sampler in $1; do
    taken "${@:2}" "sampler.name: $sampler"
  done
}

cluster="wolff swendsen-wang"
diagonal="{J: -1, clusters: [[[0, 0], [1, 1]], [[0, 0], [1, -1]]]}"
nearest="clusters: [[[0, 0], [1, 0]], [[0, 0], [0, 1]]]"
for keys in "dimensions: 3" "boundary: open" "lattice: triangular" "J: -1" "field: 0.1"; do
  not_by han "${ising[@]}" "L: 4" "$keys"
done
not_by "han hmc flow" "${ising[@]}" "shape: 8x4"
not_by "$cluster" "${ising[@]}" "L: 4" "field: 0.1"
not_by "$cluster" "${ising[@]}" "L: 5" "J: -1"
not_by "$cluster" "${ising[@]}" "L: 6" "J: -1" "lattice: triangular"
not_by "$cluster han" "${two[@]}" "L: 4" "terms: {a: {$nearest}, b: $diagonal}"
not_by "$cluster" "${two[@]}" "L: 4" "terms: {a: {clusters: [[[0, 0], [1, 0], [0, 1], [1, 1]]]}}"
not_by "$cluster" "${spins[@]}" "L: 4" "values: [0, 1]" "terms: {a: $pair}"
not_by "$cluster" "${spins[@]}" "L: 4" "values: [-1, 0, 1]" "terms: {a: $pair}"
not_by "flow van wolff" "name: phi4" "m2: 1" "lambda: 1" "L: 4" "dimensions: 3"
by "$cluster" "${ising[@]}" "shape: 4x6x4" "J: -1"
by "$cluster" "${ising[@]}" "L: 5" "J: -1" "boundary: open"
by "$cluster" "${two[@]}" "L: 4" "terms: {a: {J: 0, $nearest}, b: $diagonal}"
by "$cluster van" "name: potts" "states: 3" "beta: 1" "shape: 5x3" "lattice: triangular" "boundary: cylinder"

# default_is SAMPLER LINE...
default_is() {
  taken "${@:2}"
  grep -qE "name: \"?$1\b" stdout || fail "the default is not $1 for: ${*:2}"
}
default_is frontier "${ising[@]}" "L: 12" "boundary: open"
default_is frontier "${ising[@]}" "shape: 29x5"
default_is frontier "name: phi4" "m2: 1" "lambda: 1" "shape: 16"
default_is hmc "name: phi4" "m2: 1e-6" "lambda: 0" "shape: 16"
