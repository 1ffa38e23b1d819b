#!/usr/bin/env bash
# Two network namespaces, as two hosts that talk over TCP, give the same bits as one.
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

for case in ising:frontier ising:wolff phi4:flow; do
  write_case job.yaml $case 12 "train: {steps: 100, batch: 96}" "sample: {count: 20001}"
  is_net job.yaml || echo "sample.chains: 5" >>job.yaml
  expect 0 lanes run job.yaml --set output="one-${case#*:}"
  expect 0 across "$LANES_BIN/lanes" run job.yaml --set output="two-${case#*:}"
  same_bits "one-${case#*:}" "two-${case#*:}"
done
