#!/usr/bin/env bash
# Two network namespaces, as two hosts that talk over TCP, give the same bits as one, and never
# share a folder.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
in_namespaces --net --uts

unshare --net --uts sleep 600 &
other=$!
trap 'kill $other; rm -rf "$scratch"' EXIT
while [[ $(readlink /proc/$other/ns/net) == "$(readlink /proc/self/ns/net)" ]]; do sleep 0.01; done
ip link add first type veth peer name second netns $other || skip "cannot make a virtual cable"
bring_up() {
  echo "hostname host-$2; ip link set lo up; ip address add 10.9.0.$2/24 dev $1; ip link set $1 up"
}
bash -ec "$(bring_up first 1)"
nsenter --target $other --net --uts bash -ec "$(bring_up second 2)"

# In place of ssh
printf '%s\n' '#!/bin/sh' 'shift' "exec nsenter --target $other --net --uts sh -c \"\$*\"" >agent
chmod +x agent
across() {
  OMP_NUM_THREADS=1 mpirun --mca plm_rsh_agent "$PWD/agent" --mca pml ob1 --mca btl tcp,self --bind-to none \
    --mca mpi_yield_when_idle 1 --host 10.9.0.1:1,10.9.0.2:2 -np 3 "$@"
}
[[ $(across hostname | sort -u | wc -l) == 2 ]] || fail "the ranks are not on two hosts"

for case in ising:frontier ising:wolff ising:metropolis ising:annealing phi4:flow; do
  write_case job.yaml $case 12 "train: {steps: 100, batch: 96}" "sample: {count: 20001}"
  fix_preparation job.yaml 37 100
  expect 0 lanes run job.yaml --set output="one-${case#*:}"
  expect 0 across "$LANES_BIN/lanes" run job.yaml --set output="two-${case#*:}"
  same_bits "one-${case#*:}" "two-${case#*:}"
done

# A run of three ranks is suspended, and the other host takes it over after the real lease.
elsewhere=(nsenter --target "$other" --net --uts lanes)
write_job job.yaml 4 0.4 "train: {steps: 10}" "sample: {time: 1h}" "checkpoint: {every: 0}" "output: taken"
across "$LANES_BIN/lanes" run job.yaml 2>evicted </dev/null &
await_file taken/segments/0000000000000000.h5
expect 2 "${elsewhere[@]}" run job.yaml
said "another lanes is running in taken, on host-1"
first_rank=$(pgrep --ns $$ --nslist uts -x lanes)
kill -STOP "$first_rank"
started=$SECONDS
expect 75 "${elsewhere[@]}" run job.yaml --set wall_time=1
((SECONDS - started >= 20)) || fail "the lease was cut short"
before=$(fingerprint taken)
kill -CONT "$first_rank"
! wait $! || fail "status 0 from a run that lost its folder"
grep -q "took it over" evicted || fail "the cause is not named: $(<evicted)"
[[ $(fingerprint taken) == "$before" ]] || fail "it wrote after it had lost its folder"
holds taken '.samples > 0'
