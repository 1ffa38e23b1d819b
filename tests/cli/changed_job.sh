#!/usr/bin/env bash
# Running on a folder that already holds a run, and starting from one.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

write_job job.yaml 8 0.4 "sampler: {name: han}" "train: {steps: 300}" "sample: {count: 2000}"
expect 2 lanes sample job.yaml
[[ ! -e runs ]] || fail "a refused command wrote something"
expect 0 env OMP_NUM_THREADS=3 lanes train job.yaml
batch=$(grep batch runs/job/job.yaml)
expect 2 analyze runs/job
said "no samples yet"
expect 0 env OMP_NUM_THREADS=1 lanes sample job.yaml
grep -qx "$batch" runs/job/job.yaml || fail "the default batch did not stay"

before=$(fingerprint runs)
expect 0 lanes run job.yaml --set wall_time=1h --set checkpoint.every=1
expect 0 lanes run runs/job/job.yaml
for change in seed=2 model.beta=0.41 sampler.width=3 train.steps=200 sample.count=100 train.batch=34; do
  expect 2 lanes run job.yaml --set $change
  said "${change%=*}"
done
[[ $(fingerprint runs) == "$before" ]] || fail "a finished run was touched"

cp runs/job/samples.h5 alone.h5
holds alone.h5 '.samples == 2000 and .train_steps == 300'
expect 0 lanes run job.yaml --set train.steps=400
holds runs/job '.samples == 2000 and .train_steps == 400'
cmp alone.h5 runs/job/earlier/steps-300/samples.h5 || fail "the earlier samples were not kept"

cp alone.h5 runs/job/samples.h5
expect 2 lanes run job.yaml --set train.steps=400
said "not drawn from its checkpoint"
rm runs/job/checkpoint*.h5
expect 2 lanes run job.yaml
said "will not be overwritten"

expect 0 lanes run job.yaml --set output=parent --set model.L=16
expect 0 lanes run job.yaml --set output=copy --set model.L=16 --set train.from=parent --set train.steps=0
expect 0 h5diff parent/samples.h5 copy/samples.h5 /samples
larger=(run job.yaml --set model.L=32 --set train.steps=0)
expect 0 lanes "${larger[@]}" --set output=afresh
expect 0 on 2 1 "${larger[@]}" --set output=grown --set train.from=parent
analyze --json --force afresh grown | jq -e '.runs | map(.variational_free_energy.value -
  .exact.free_energy) | .[1] < 0.6 * .[0]' >/dev/null || fail "the parent's weights did not help"
expect 2 lanes "${larger[@]}" --set output=never --set train.from=parent --set sampler.width=3
said "sampler.width"
expect 2 lanes "${larger[@]}" --set output=never --set train.from=nowhere
[[ ! -e never ]] || fail "a refused job wrote something"
