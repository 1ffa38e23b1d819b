#!/usr/bin/env bash
# Populations that are resampled between slabs: their sums, their choice, and their restarts.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# A run keeps only sums, which must be those of its configurations. The model is JSON.
sums_match_configurations() {
  printf '%s\n' "model: $2" "train: {steps: 3}" "sample: {count: 250, population: 40, configurations: yes}" >job.yaml
  expect 0 lanes run job.yaml --set output="$1"
  holds "$1" '.resampling | .population == 40 and .populations == 7 and .stops > 0'
  PYTHONPATH=$source_folder/tests/hunt /usr/bin/python3 -B - "$1/samples.h5" "$2" <<'PYTHON' || fail "$1 has wrong sums"
import json, sys
import h5py
import numpy as np
from enumeration import terms_of
from lattice import Lattice

samples, model = h5py.File(sys.argv[1])["samples"], json.loads(sys.argv[2])
lattice, s = Lattice.of(model), samples["configurations"][:].astype(float)
count, axes = s[0].size, tuple(range(1, s.ndim))
places = np.indices(s.shape[1:])[::-1]


def at(offset):
    inside = np.ones(s.shape[1:], bool)
    for axis, step in enumerate(offset):
        if axis not in lattice.periodic_axes:
            inside &= (places[axis] + step >= 0) & (places[axis] + step < lattice.shape[axis])
    return np.roll(s, [-step for step in offset[::-1]], axes) * inside


if model["name"] == "potts":
    energy = -sum((at(a) == at(b)).sum(axes) for a, b in lattice.bond_clusters)
    m = (3 * np.max([(s == c).mean(axes) for c in (1, 2, 3)], 0) - 1) / 2
elif model["name"] == "phi4":
    energy = ((1 - 2 * model["lambda"]) * s**2 + model["lambda"] * s**4).sum(axes)
    energy -= 2 * model["kappa"] * sum((at(a) * at(b)).sum(axes) for a, b in lattice.bond_clusters)
    assert np.allclose(samples["phi_squared"], (s**2).mean(axes), 0, 1e-9)
    m = s.mean(axes)
else:
    energy = 0
    for name, term in terms_of(model).items():
        total = sum(np.prod([at(offset) for offset in cluster], 0).sum(axes) for cluster in term["clusters"])
        energy -= term["J"] * total
        assert "terms" not in model or np.allclose(samples["terms"][name], total / count, 0, 1e-9)
    waves = [np.exp(2j * np.pi * np.tensordot(k, places, 1)) for k in model.get("order", [])]
    m = np.sqrt(sum(abs((s * wave).mean(axes)) ** 2 for wave in waves)) if waves else s.mean(axes)
assert np.allclose(samples["energy"], energy, 0, 1e-8)
assert np.allclose(samples["magnetization"], m, 0, 1e-6)
assert len(set(samples["family"][:40])) < 40
if model["name"] == "ising":
    planes = s.sum(2)
    function = [(planes * np.roll(planes, t, 1)).sum(1) / count for t in range(planes.shape[1] // 2 + 1)]
    assert np.allclose(samples["correlator"], np.transpose(function), 1e-6, 1e-4)
    assert abs(np.mean(m > 0) - 0.5) < 0.15
PYTHON
}

sums_match_configurations deep '{"name": "spins", "shape": "4x3x16", "beta": 0.7, "values": [-1, 0, 1],
  "order": [[0.5, 0, 0], [0, 0, 0.25]], "terms": {"far": {"J": -0.6, "clusters": [[[0, 0, 0], [0, 0, 2]]]},
  "three": {"J": 0.8, "clusters": [[[0, 0, 0], [1, 0, 1], [0, -1, -1]]]}}}'
sums_match_configurations ordered '{"name": "ising", "shape": "20x2100", "beta": 0.6}'
grep -q 'bias: *\(true\|on\|yes\)' ordered/job.yaml || fail "the flipped phase was not tried"
sums_match_configurations colours '{"name": "potts", "states": 3, "shape": "9x12", "lattice": "triangular", "beta": 0.7}'
sums_match_configurations field '{"name": "phi4", "shape": "9x14", "boundary": "open", "kappa": 0.3, "lambda": 0.05}'

# Untrained nets, against exact sums
for model in '{"name": "ising", "shape": "3x6", "beta": 0.5, "field": 0.1}' \
  '{"name": "potts", "states": 3, "shape": "3x4", "boundary": "cylinder", "beta": 1.2}' \
  '{"name": "phi4", "shape": "3x21", "m2": 1, "lambda": 0}'; do
  printf '%s\n' "model: $model" "train: {steps: 0}" "sample: {count: 50000, population: 100}" >job.yaml
  rm -rf runs
  expect 0 lanes run job.yaml
  holds runs/job '.resampling.stops > 0 and .log_z.error < 0.03'
  "$source_folder/tests/hunt/verify.py" "$model" <analysis.json || fail "resampling is wrong for $model"
done

# The pilot resamples a poor net on a large lattice, also if it has been trained on a smaller one.
write_job large.yaml 64 critical "train: {steps: 200, batch: 64, largest_L: 16}" "sample: {count: 5003}"
expect 0 env OMP_NUM_THREADS=1 lanes run large.yaml --set output=large
matches_exact large
holds large '.ess < 0.25 and .resampling.effective_families > 50 and .resampling.floors > 1 and (.history.L | max) == 16 and (has("nmcmc") | not)'
h5ls large/samples.h5/resampling/floor_weights >stdout || fail "the floor was not trained"
expect 0 analyze --beta 0.441 --report page.html large
said "without resampling"
expect 0 lanes run large.yaml --set output=plain --set sample.population=none --set sample.count=100
holds plain 'has("resampling") | not'
expect 0 lanes run large.yaml --set output=hot --set model.beta=0.2 --set sample.count=2000
holds hot '.ess > 0.25 and has("nmcmc") and (has("resampling") | not)'
expect 0 lanes run large.yaml --set output=few --set sample.population=2 --set sample.count=300
expect 3 analyze few

expect 0 on 3 1 run large.yaml --set output=shared
same_bits large shared
expect 0 lanes run large.yaml --set output=extended --set sample.population=128 --set sample.count=1001
expect 0 on 2 1 run large.yaml --set output=extended --set sample.population=128
expect 0 lanes run large.yaml --set output=whole --set sample.population=128
same_bits whole extended

# A stop keeps the pilot and the populations that are under way, for any layout. A damaged one starts again.
write_job long.yaml 128 0.25 "train: {steps: 40, batch: 64, largest_L: 8}" "sample: {count: 3200, population: 1600}"
expect 0 lanes run long.yaml --set output=calm
expect 0 lanes train long.yaml --set output=stopped
for ((turn = 0; ; turn++)); do
  [[ ! -e stopped/populations/0.h5 ]] || break
  launch=(env OMP_NUM_THREADS=1 lanes)
  ((turn % 8 != 1)) || launch=(on 2 1)
  "${launch[@]}" run long.yaml --set output=stopped --set wall_time=$((turn ? 900 : 1))e-3 2>stderr </dev/null && break
  (($? == 75)) || fail "a stop is not status 75"
  ((turn < 300)) || fail "stopped runs get nowhere"
  ls stopped/populations >>saved 2>/dev/null || true
  ((turn > 0)) || flip_bit stopped/populations/pilot-0.h5 50000
done
grep -qx pilot-0.h5 saved || fail "the pilot was never saved"
grep -qx '[0-9]*.h5' saved || fail "no population was saved"
expect 0 on 2 1 run long.yaml --set output=stopped
same_bits calm stopped
[[ ! -e stopped/populations ]] || fail "populations were left behind"

expect 2 lanes check large.yaml --set sampler.symmetry=translations --set sampler.translation_step=32
said train.largest_L
expect 0 lanes check large.yaml --set model.L=512 --set train.largest_L=none
cp stdout printed.yaml
expect 0 lanes check printed.yaml
said "largest_L: none"

for key in model.dimensions=1 sampler.symmetry=rotations measure.mutual_information=strip; do
  expect 2 lanes check large.yaml --set model.beta=0.4 --set sample.population=64 --set "$key"
  said "sample.population needs"
done
