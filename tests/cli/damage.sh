#!/usr/bin/env bash
# Truncated and bit-flipped files are never believed, and running the job again mends them.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

write_job job.yaml 6 0.4 "train: {steps: 60, batch: 64}" "sample: {count: 3000, configurations: yes}"
expect 0 lanes run job.yaml --set output=sound
analyze --json sound | jq 'del(.runs[0].path)' >expected.json

fresh_copy() {
  rm -rf run
  cp -r "$1" run
}

# A flip in padding changes nothing. Any other is noticed.
RANDOM=3
noticed=0
size=$(stat -c %s sound/samples.h5)
for trial in $(seq 60); do
  fresh_copy sound
  flip_bit run/samples.h5 $(((RANDOM * 32768 + RANDOM) % (trial % 2 ? size : 8000)))
  status=0
  analyze --json run >stdout 2>stderr || status=$?
  if ((status == 0)); then
    jq 'del(.runs[0].path)' stdout | cmp -s - expected.json || fail "damaged samples were analysed"
  else
    if ((status != 1)) || [[ -s stdout ]]; then fail "status $status for damaged samples"; fi
    said "run/samples.h5 is damaged"
    noticed=$((noticed + 1))
  fi
done
((noticed > 40)) || fail "only $noticed flips were noticed"

harm() {
  case $1 in
  flip) flip_bit "$2" $(($(stat -c %s "$2") - 999)) ;;
  truncate) truncate --size=-1000 "$2" ;;
  empty) : >"$2" ;;
  esac
}

for how in flip truncate empty; do
  for file in samples.h5 checkpoint.h5; do
    fresh_copy sound
    harm $how run/$file
    expect 0 on 2 1 run job.yaml --set output=run
    said "run/$file is damaged"
    same_bits sound run
    [[ -e run/damaged/1-$file ]] || fail "the damaged file was not kept"
    expect 0 lanes run job.yaml --set output=run
    said "already finished"
  done
done

# In the middle of training
for _ in 1 2 3; do
  expect 75 lanes run job.yaml --set output=early --set wall_time=0.001
done
fresh_copy early
harm flip run/checkpoint.h5
expect 0 lanes status run
said "the checkpoint before it"
expect 0 lanes run job.yaml --set output=run
said "going on from the checkpoint before it"
same_bits sound run
fresh_copy early
harm flip run/checkpoint.h5
harm truncate run/checkpoint.previous.h5
before=$(fingerprint run)
expect 1 lanes run job.yaml --set output=run
[[ $(fingerprint run) == "$before" ]] || fail "a run with no sound checkpoint was touched"

# A segment in the middle, of chains, whose state it holds
write_job chain.yaml 6 0.4 "sampler: {name: wolff}" "sample: {count: 3000, chains: 4, thermalization: 20}"
expect 0 lanes run chain.yaml --set output=chain
rm -rf run
expect 0 lanes train chain.yaml --set output=run
for _ in 1 2 3; do
  expect 75 lanes run chain.yaml --set output=run --set wall_time=0.001
done
segments=(run/segments/*)
flip_bit "${segments[1]}" "$(h5dump -p -H -d /samples/energy "${segments[1]}" | awk '$1 == "OFFSET" { print $2 }')"
expect 1 analyze run
said "${segments[1]} is damaged"
expect 0 lanes run chain.yaml --set output=run
same_bits chain run
expect 0 lanes run chain.yaml --set output=chain --set sample.count=4000
expect 0 lanes run chain.yaml --set output=run --set sample.count=4000
harm truncate run/samples.h5
expect 0 lanes run chain.yaml --set output=run --set sample.count=4000
same_bits chain run
