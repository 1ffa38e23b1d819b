#!/usr/bin/env bash
# Lattices other than the square torus: exact values, stored configurations, symmetries and plots.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# sample RUN MODEL SAMPLER [OPTION]...
sample() {
  printf '%s\n' "model: $2" "sampler: {name: $3}" "train: {steps: 300}" "sample: {count: 20000}" >job.yaml
  expect 0 lanes run job.yaml --set output="$1" "${@:4}"
}

# matches_enumeration RUN MODEL: in every estimate that it shows. MODEL is JSON.
matches_enumeration() {
  holds "$1" '.observables.energy.error < 0.02'
  "$source_folder/tests/hunt/verify.py" "$2" <analysis.json || fail "$1 differs from the enumeration"
}

# 4 x 4 x 4 at the critical point, by a transfer matrix
for sampler in frontier van annealing metropolis wolff swendsen-wang; do
  sample $sampler "{name: ising, L: 4, dimensions: 3, beta: 0.221654626}" $sampler
  near $sampler .observables.energy -1.293228 1e-6 0.03
  holds $sampler '.model.L == 4 and .correlator.axes == [0, 1, 2] and (.correlator.function | length) == 3'
done
near frontier .log_z 50.4277425 1e-7 0.002
near van .log_z 50.4277425 1e-7 0.02
near annealing .log_z 50.4277425 1e-7 0.05
holds metropolis '.every >= 1 and (has("log_z") | not)'
holds annealing '(has("ess") or has("nmcmc") or has("variational_free_energy") | not) and
  (.annealing | .populations > 1 and .curve[-1].beta == 0.221654626)'

# Three different sides, so that no two axes can be mistaken for each other
slab='{name: ising, shape: 3x5x4, boundary: cylinder, beta: 0.2, J: -0.7, field: 0.3}'
for sampler in van annealing metropolis; do
  sample slab-$sampler "$slab" $sampler --set sample.configurations=on
  holds slab-$sampler '(.model | has("shape") and (has("L") | not)) and .correlator.axes == [1]'
  /usr/bin/python3 - slab-$sampler/samples.h5 <<'PYTHON' || fail "$sampler stores wrong configurations"
import json, sys
import h5py
import numpy as np

samples, run = h5py.File(sys.argv[1])["samples"], json.load(open("analysis.json"))["runs"][0]
s = samples["configurations"][:].astype(float)
assert s.shape == (run["samples"], 4, 5, 3) and set(np.unique(s)) == {-1, 1}, s.shape
products = s * np.roll(s, 1, 3), s * np.roll(s, 1, 2), s[:, 1:] * s[:, :-1]
energy = 0.7 * sum(p.sum((1, 2, 3)) for p in products) - 0.3 * s.sum((1, 2, 3))
assert np.allclose(samples["energy"], energy, 0, 1e-9)
assert np.allclose(samples["magnetization"], s.mean((1, 2, 3)), 0, 1e-12)
planes = s.sum((1, 3))
function = [(planes * np.roll(planes, t, 1)).sum(1) / 60 for t in range(3)]
assert np.allclose(samples["correlator"], np.transpose(function), 0, 1e-4)

w = np.ones(len(s))
if run["sampler"] != "metropolis":
    w = np.exp(-0.2 * energy - samples["log_q"][:])
    assert abs(np.log(w.mean()) - run["log_z"]["value"]) < 1e-9
assert abs(np.average(energy, weights=w) / 60 - run["observables"]["energy"]["value"]) < 1e-9
PYTHON
done

# An open lattice has reflections, and if it is square rotations, but no translations.
open='{"name": "ising", "L": 4, "boundary": "open", "beta": 0.5}'
sample open "$open" van --set sampler.symmetry=z2,reflections,rotations \
  --set measure.mutual_information=strip,square,diagonal,chessboard --set measure.train_steps=400
matches_enumeration open "$open"
holds open '[.mutual_information[].error] | length == 4 and max < 0.02'
expect 2 lanes check job.yaml --set sampler.symmetry=translations
said translations

# A field spoils the flip, and a diagonal bond spoils the mirror along an axis.
skew='{"name": "ising", "shape": "4x4", "lattice": "triangular", "boundary": "cylinder", "beta": 0.4, "J": -1,
  "field": 0.5}'
sample skew "$skew" van --set sampler.symmetry=translations-x --set measure.mutual_information=strip \
  --set measure.train_steps=400
matches_enumeration skew "$skew"
expect 2 lanes check job.yaml --set sampler.symmetry=z2
said z2

ring='{"name": "potts", "states": 3, "shape": 10, "beta": 1.2}'
sample ring "$ring" van
matches_enumeration ring "$ring"

field='{"name": "phi4", "shape": "4x3x2", "boundary": "cylinder", "kappa": 0.15, "lambda": 0}'
for sampler in frontier hmc metropolis annealing; do
  sample field-$sampler "$field" $sampler
  matches_enumeration field-$sampler "$field"
done

for run in ring van slab-annealing field-hmc open; do
  expect 0 analyze --plots "plots-$run" "$run"
  [[ ! -s stderr ]] || fail "analyze complained about $run"
  for plot in histogram configuration-1; do
    grep -q '</svg>' "plots-$run/$plot.svg" || fail "$run has no plot $plot"
  done
  [[ $run == open ]] || grep -q '</svg>' "plots-$run/correlator.svg" || fail "$run has no plot of the correlator"
done
[[ ! -e plots-open/correlator.svg ]] || fail "an open lattice has a correlator"
