#!/usr/bin/env bash
# Glasses and graphs against enumeration, their files, and averages over disorder.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# is_right RUN [COUPLINGS]: every number that enumeration knows.
is_right() {
  local exact
  exact=$("$source_folder/tests/hunt/glass.py" "$@")
  holds "$1" "$exact as \$x | .verdict == \"ok\" and .observables.overlap_squared.error < 0.01 and
    (.lowest_energy - \$x.lowest_energy | fabs < 1e-9) and
    ([.observables + {log_z} | to_entries[] | select(.value and \$x[.key]) | pull(.value; \$x[.key])] |
      length > 5 and max < 4) and
    ((\$x.overlap_shares | length - 1) as \$n | [.overlap_histogram.density, \$x.overlap_shares] | transpose |
      map(pull(.[0]; .[1] * \$n / 2)) | max < 4.5)"
}

# random_graph SITES SHARE FIELD
random_graph() {
  /usr/bin/python3 -c "import numpy as np
random = np.random.default_rng($1)
for j in range($1):
    for i in range(j):
        if i == j - 1 or random.random() < $2:
            print(i, j, round(random.normal() / ($1 * $2) ** 0.5, 4))
    if $3:
        print(j, j, round($3 * random.normal(), 4))"
}

short=("train: {steps: 300}" "sample: {count: 20000}")
write_job torus.yaml "4, couplings: gaussian, disorder: 5" 1.2 "${short[@]}"
random_graph 14 0.9 0.3 >dense.txt
printf '%s\n' "model: {name: ising, beta: 1.5, couplings: dense.txt, sign: minus}" "${short[@]}" >dense.yaml
for sampler in frontier annealing metropolis van; do
  expect 0 lanes run torus.yaml --set sampler.name=$sampler --set output=torus-$sampler
  is_right torus-$sampler
  holds torus-$sampler '.observables.overlap_length.error < 0.2'
  [[ $sampler != van ]] || continue
  expect 0 lanes run dense.yaml --set sampler.name=$sampler --set output=dense-$sampler
  is_right dense-$sampler dense.txt
done
expect 0 lanes run dense.yaml --set sampler.inputs=2 --set output=plain-weights
is_right plain-weights dense.txt

# Untrained nets that resample
for model in "shape: 3x6, couplings: bimodal" "shape: 3x5, lattice: triangular, couplings: gaussian, field: 0.3" \
  "shape: 2x2x4, boundary: open, couplings: gaussian, J: 2.5"; do
  printf '%s\n' "model: {name: ising, beta: 0.8, $model}" "train: {steps: 0}" \
    "sample: {count: 60000, population: 200}" >resampled.yaml
  rm -rf runs
  expect 0 lanes run resampled.yaml
  holds runs/resampled '.resampling.stops > 0'
  is_right runs/resampled
done

# The stored spins have the stored energy, and the lowest is the one shown.
holds dense-annealing .lowest_energy
/usr/bin/python3 - <<'PYTHON' || fail "the stored spins are wrong"
import json
import h5py
import numpy as np

run, samples = json.load(open("analysis.json"))["runs"][0], h5py.File("dense-annealing/samples.h5")["samples"]
spins = 2.0 * np.unpackbits(samples["spins_packed"][:], 1)[:, :14] - 1
energy = -sum(J * spins[:, int(i)] * (spins[:, int(j)] if i != j else 1) for i, j, J in np.loadtxt("dense.txt"))
assert np.allclose(energy, samples["energy"], 0, 1e-12)
assert run["lowest_configuration"] == "".join("+" if s > 0 else "-" for s in spins[run["lowest_sample"]])
assert run["lowest_sample"] == samples["energy"][:].argmin()
PYTHON

# The run keeps its couplings, on any number of ranks, and refuses others.
expect 0 on 3 1 run dense.yaml --set train.batch=256 --set output=shared
expect 0 lanes run dense.yaml --set train.batch=256 --set sample.count=30000 --set output=longer
mv dense.txt gone.txt
expect 0 on 2 1 run dense.yaml --set sample.count=30000 --set output=shared
same_bits shared longer
cp shared/samples.h5 alone.h5
expect 0 analyze alone.h5 --report page.html
said "lowest energy"
expect 2 lanes run dense.yaml --set output=new
said "'dense.txt' is not gaussian or bimodal, nor a file"
sed '3s/$/1/' gone.txt >dense.txt
expect 2 lanes run dense.yaml --set output=shared --set sample.count=30000
said "the couplings in dense.txt have changed"
expect 2 lanes run torus.yaml --set model.disorder=6 --set train.from=torus-frontier --set output=other
said "its weights belong to other couplings"
expect 2 lanes check torus.yaml --set model.beta=critical
expect 2 lanes check torus.yaml --set measure.mutual_information=strip
expect 2 lanes check torus.yaml --set model.couplings=gone.txt --set model.sign=plus
said "model.disorder belongs only to gaussian and bimodal couplings"

# On the Nishimori line, the mean energy of a bond is -tanh(beta).
write_job line.yaml "4, couplings: bimodal, negative_share: 0.2" 0.6931471805599453 "sampler: {name: annealing}" \
  "sample: {count: 5120, population: 128}" "scan: {model.disorder: 1..60}"
expect 0 on 2 1 run line.yaml
expect 0 analyze --json runs/line
jq -e '(.runs | map(.observables)) as $each | (.combined.replicas | length == 0) and (.combined.disorder[0] |
  .instances == 60 and (.observables.energy | .error < 0.03 and (.value + 1.2 | fabs) < 3 * .error) and
  (.observables.overlap_binder.value - 1 + ($each | map(.overlap_fourth.value) | add / 60) / 3 /
    pow($each | map(.overlap_squared.value) | add / 60; 2) | fabs < 1e-12))' stdout >/dev/null ||
  fail "the average on the Nishimori line is wrong"

# One unreliable or missing instance withholds the average.
expect 0 lanes run line.yaml --set scan=none --set model.disorder=101 --set sample.count=128 --set output=starved
expect 3 analyze runs/line starved
said "is withheld: some instances are unreliable"
expect 0 lanes run line.yaml --set scan=none --set model.disorder=101 --set output=harder
expect 0 analyze --json --force runs/line starved harder
jq -e '.combined.disorder[0] | .instances == 61 and .unreliable == []' stdout >/dev/null ||
  fail "a better run of an instance does not count"
rm runs/line/disorder=7/samples.h5
expect 3 analyze --json runs/line
jq -e '.combined.disorder[0] | .withheld and .observables.energy == null' stdout >/dev/null ||
  fail "an average leaves an instance out"

# A ferromagnet is the simplest ensemble. Its overlap's cumulants cross near the critical point.
write_job pure.yaml "4, couplings: bimodal, negative_share: 0" 0.4 "sampler: {name: annealing}" \
  "sample: {count: 6400}" "scan: {model.L: [6, 12], model.beta: [0.38, 0.43, 0.48], model.disorder: 1..3}"
expect 0 on 2 1 run pure.yaml
expect 0 analyze --force --json --plots plots runs/pure
jq -e '.fits.disorder_crossings | length == 2 and all(.beta | .error < 0.02 and (.value - 0.44 | fabs) < 0.005 + 2 * .error)' stdout >/dev/null ||
  fail "the crossings are wrong"
[[ -s plots/average-overlap_length.dat ]] || fail "the averages are not plotted"
