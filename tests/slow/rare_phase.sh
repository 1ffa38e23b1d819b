#!/usr/bin/env bash
# Default runs beside a first-order transition draw the rare phase, and stop training in good time.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
export OMP_NUM_THREADS=1

# The ordered phase weighs 1e-5, and carries much of <m^4>. The value is reweighted from beta = 2.175.
write_potts job.yaml 64 12 2.13 "seed: 3"
expect 0 lanes run job.yaml --set output=rare
near rare .observables.binder 0.131 0.004 0.015
near rare .nmcmc.binder 0.131 0.004 1
holds rare '.ess > 0.9'

write_potts job.yaml 5 12 1.2 "sample: {count: 20000}"
expect 0 lanes run job.yaml --set output=weak
holds weak '.verdict == "ok" and .ess > 0.9 and .train_steps < 10000'
