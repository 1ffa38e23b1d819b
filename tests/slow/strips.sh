#!/usr/bin/env bash
# frontier on open lattices and cylinders, against a transfer matrix between rows.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# exact WIDTH LENGTH BOUNDARY: ln Z and the energy of a site, for input/j1-j2.yaml at T = 2.082.
exact() {
  /usr/bin/python3 - "$@" <<'PYTHON'
import sys
import numpy as np

width, length, beta = int(sys.argv[1]), int(sys.argv[2]), 1 / 2.082
rows = 1 - 2 * (np.arange(2**width)[:, None] >> np.arange(width) & 1)
moved = np.roll(rows, -1, 1)
moved[:, -1] *= sys.argv[3] == "cylinder"
within = -(rows * moved).sum(1)
between = rows @ moved.T + moved @ rows.T - rows @ rows.T + within
z = np.exp(-beta * within)
energy, transfer = within * z, np.exp(-beta * between)
for _ in range(length - 1):
    z, energy = z @ transfer, energy @ transfer + z @ (between * transfer)
print(np.log(z.sum()), energy.sum() / z.sum() / (width * length))
PYTHON
}

sed '/^scan:/,$d; /^  L:/d; /^train:/d; /^sample:/d' "$source_folder/input/j1-j2.yaml" >job.yaml
for boundary in open cylinder; do
  read -r log_z energy < <(exact 10 20 $boundary)
  expect 0 lanes run job.yaml --set model.shape=10x20 --set model.boundary=$boundary --set model.temperature=2.082 \
    --set train.steps=1200 --set output=$boundary
  holds $boundary '.sampler == "frontier" and .ess > 0.6'
  near $boundary .log_z "$log_z" 0 0.003
  near $boundary .observables.energy "$energy" 0 0.001
done
