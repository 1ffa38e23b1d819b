#!/usr/bin/env bash
# A disk that fills up, is too small or is read-only.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
in_namespaces --mount

mkdir disk
mount -t tmpfs -o size=40m tmpfs disk || skip "cannot mount a tmpfs"
trap 'umount -l "$scratch/disk"; rm -rf "$scratch"' EXIT
write_job job.yaml 8 0.4 "train: {steps: 2000, batch: 96}" "sample: {count: 300000}" "checkpoint: {every: 0}"
expect 0 lanes run job.yaml --set output=sound --set checkpoint.every=1h

fill_disk() {
  cat /dev/zero >>disk/filler 2>/dev/null || true
}

for ranks in 1 3; do
  run=(on "$ranks" 1 run job.yaml --set output=disk/run)
  for awaited in checkpoint.previous.h5 segments/0000000000000000.h5; do
    "${run[@]}" 2>stderr </dev/null &
    until [[ -e disk/run/$awaited ]]; do sleep 0.01; done
    while kill -0 $! 2>/dev/null; do fill_disk; done
    status=0
    wait $! || status=$?
    ((status == 1)) || fail "status $status on a full disk"
    [[ $(grep -c '^lanes: ' stderr) == 1 ]] || fail "not one message"
    said "No space left"
    rm disk/filler
    expect 0 lanes train job.yaml --set output=disk/run --set checkpoint.every=1h
  done
  fill_disk
  expect 1 "${run[@]}"
  said "No space left"
  rm disk/filler
  expect 0 "${run[@]}" --set checkpoint.every=1h # a slow machine would fill the disk with the headers of segments
  same_bits sound disk/run
  mv disk/run "disk-$ranks"
done

expect 2 lanes run job.yaml --set output=disk/large --set sample.count=1e7
[[ ! -e disk/large ]] || fail "a job that cannot fit wrote something"
expect 2 env SLURM_MEM_PER_NODE=100 lanes run job.yaml --set output=disk/large --set model.L=1024
said "of memory"

cp -r sound disk/done
mount -o remount,ro disk
expect 1 on 3 1 run job.yaml --set output=disk/new --set sample.count=100
said "Read-only"
expect 0 lanes run job.yaml --set output=disk/done
expect 1 lanes run job.yaml --set output=disk/done --set sample.count=300001
said "Read-only"
expect 0 analyze disk/done
