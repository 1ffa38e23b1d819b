#!/usr/bin/env bash
# Annealing finds the entropy that the triangular antiferromagnet keeps at low temperature.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
job=$source_folder/input/triangular.yaml

# exact L BETA: ln Z and the entropy of a site, by the transfer matrix between rows.
exact() {
  /usr/bin/python3 - "$@" <<'PYTHON'
import sys
import numpy as np

side, beta = int(sys.argv[1]), float(sys.argv[2])
rows = 1 - 2 * (np.arange(2**side)[:, None] >> np.arange(side) & 1)
moved = np.roll(rows, 1, 1)
energy = (rows * moved).sum(1)[:, None] + rows @ (rows + moved).T
transfer = np.exp(-beta * energy)
rest = np.linalg.matrix_power(transfer, side - 1).T
z = (transfer * rest).sum()
mean_energy = side * (energy * transfer * rest).sum() / z
print(np.log(z), (np.log(z) + beta * mean_energy) / side**2)
PYTHON
}

for side in 6 9; do
  read -r log_z entropy < <(exact $side 4)
  expect 0 lanes run "$job" --set model.L=$side --set model.beta=4 --set sample.count=100000 --set output=$side
  near $side .log_z "$log_z" 0 0.03
  near $side .entropy "$entropy" 0 0.001
done

# Wannier's entropy of the infinite lattice is (2/pi) times the integral of ln(2 cos x) from 0 to pi/3.
# The tori above exceed it by 0.852/N and 0.860/N, and a large one is taken to do the same.
expect 0 lanes run "$job" --set model.L=36 --set model.beta=4 --set sample.count=8000 --set output=large
near large .entropy "0.3230659472 + 0.86 / 1296" 1e-4 3e-4
holds large '.observables.energy.value + 1 | fabs < 1e-4'
