#!/usr/bin/env bash
# Frontier's growth through smaller lattices, and starts from other sizes and couplings.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

sides() {
  h5dump -A 0 -y -w 0 -d /history/L "$1/samples.h5" | grep -E '^ *[0-9]+(,|$)' | tr -s ', ' '\n' | uniq | xargs
}

write_job job.yaml 35 critical "train: {steps: 2500, batch: 64}" "sample: {count: 20000}"
expect 0 env LANES_PROGRESS=line lanes run job.yaml --set output=grown
said "by frontier"
said "L = 18 of 35"
[[ $(sides grown) == "9 18 35" ]] || fail "grew through $(sides grown)"
matches_exact grown
holds grown '.ess > 0.85 and .train_steps == 2500'

expect 0 lanes run job.yaml --set output=direct --set train.grow=no --set train.steps=20
[[ $(sides direct) == 35 ]] || fail "grew through $(sides direct)"

from=(run job.yaml --set train.from=grown --set sample.count=5000)
expect 0 lanes "${from[@]}" --set output=as-is --set train.steps=0 --set model.L=40
holds as-is '.ess > 0.6'
expect 0 lanes "${from[@]}" --set output=smaller --set train.steps=200 --set model.L=13 \
  --set model.beta=0.4
[[ $(sides smaller) == 13 ]] || fail "grew through $(sides smaller)"
matches_exact smaller
expect 0 lanes "${from[@]}" --set output=larger --set train.steps=6 --set model.L=100 \
  --set sample.count=64
[[ $(sides larger) == "50 100" ]] || fail "grew through $(sides larger)"

# Weights that are used as they are keep their symmetry, also where the default would change.
expect 0 lanes "${from[@]}" --set output=colder --set train.steps=0 --set model.beta=0.445
grep -q 'bias: false' colder/job.yaml || fail "the weights were given another meaning"
expect 0 lanes "${from[@]}" --set output=colder --set train.steps=0 --set model.beta=0.445

# A generous limit is not spent on small lattices when an ESS is the aim.
expect 0 lanes run job.yaml --set output=aimed --set model.L=16 --set train.steps=1e6 \
  --set train.target_ess=0.8
holds aimed '.train_steps < 6000'

# A run that has stopped on a small lattice lends the weights that it has there.
expect 75 lanes run job.yaml --set output=stopped --set wall_time=0.001
expect 0 lanes status stopped
said "at L = 9"
expect 0 lanes run job.yaml --set output=heir --set train.from=stopped --set train.steps=10 \
  --set sample.count=64
[[ $(sides heir) == "18 35" ]] || fail "grew through $(sides heir)"

for L in 3 5; do
  expect 0 lanes run job.yaml --set model.L=$L --set train.steps=500 --set output="tiny-$L"
  matches_exact "tiny-$L"
done
