#!/usr/bin/env bash
# The manual's new model, one file and one line, gives programs that sample it rightly.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
build=$LANES_BIN/..
table=$source_folder/src/model/types.c

# block N: that block of code in the manual's section.
block() {
  awk -v wanted="$1" '/^## / { inside = $0 == "## Adding a model" }
    inside && /^```/ { fences++; next } inside && fences == 2 * wanted - 1' "$source_folder/docs/development.md"
}
block 1 >model.c
block 2 >line
block 3 >job.yaml
[[ $(wc -l <line) == 1 ]] || fail "the manual does not add just one line to the table"
sed '/^#define EACH_MODEL/r line' "$table" >types.c

# The build's own commands, with the two new objects ahead of the library and every output here.
compile=$(jq -r --arg file "$table" '.[] | select(.file == $file).command | sub(" -o .*"; "")' "$build/compile_commands.json")
for name in model types; do
  expect 0 sh -c "$compile -c $name.c"
done
mkdir bin
for program in lanes analyze; do
  link=$(cat "$build/CMakeFiles/$program.dir/link.txt" 2>/dev/null || ninja -C "$build" -t commands $program | tail -n 1)
  link=$(sed -E "s|\S*--dependency-file=\S*||; s|-o bin/$program |-o $PWD/bin/$program $PWD/model.o $PWD/types.o |" <<<"$link")
  [[ $link == *"$PWD/types.o"* ]] || fail "an unknown way to link: $link"
  expect 0 env -C "$build" sh -c "$link"
done
PATH=$PWD/bin:$PATH
expect 0 lanes check job.yaml

read -r log_z energy < <(awk -v beta=0.8 -v J=0.5 -v delta=0.7 'BEGIN {
  for (n = 0; n < 3 ^ 9; n++) {
    for (e = i = 0; i < 9; i++) s[i] = int(n / 3 ^ i) % 3 - 1
    for (i = 0; i < 9; i++) e += s[i] * (delta * s[i] - J * (s[i - i % 3 + (i + 1) % 3] + s[(i + 3) % 9]))
    z += exp(-beta * e)
    sum += e * exp(-beta * e)
  }
  printf "%.9f %.9f\n", log(z), sum / z / 9 }')
for sampler in van annealing metropolis; do
  expect 0 lanes run job.yaml --set output=$sampler --set sampler.name=$sampler --set train.steps=500 \
    --set model.L=3 --set model.beta=0.8 --set model.J=0.5 --set model.delta=0.7
  near $sampler .observables.energy "$energy" 0 0.003
  [[ $sampler == metropolis ]] || near $sampler .log_z "$log_z" 0 0.005
done
