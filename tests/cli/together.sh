#!/usr/bin/env bash
# Replicas, curves in beta and finite-size scaling.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

# all_hold FILTER RUN...
all_hold() {
  analyze --json "${@:2}" >analysis.json
  jq -e "def pull(e; x): (e.value - x) / e.error | fabs; $1" analysis.json >/dev/null ||
    fail "not true: $1" "$(analyze "${@:2}" | tail -n 30)"
}

write_job seeds.yaml 8 0.4 "train: {steps: 200}" "sample: {count: 20000}" "scan: {seed: [1, 2, 3, 4]}"
expect 0 lanes run seeds.yaml
expect 0 lanes run seeds.yaml --set scan=none --set seed=2 --set sample.count=5000 --set output=again
# shellcheck disable=SC2016 # jq's variables
all_hold '.runs[0] as $one | .combined.replicas | length == 1 and (.[0] | .agree and (.runs | length) == 4 and
  .not_counted == ["again", "runs/seeds/seed=1/samples.h5"] and pull(.log_z; $one.exact.log_z) < 4 and
  (.observables.binder.error / $one.observables.binder.error - 0.5 | fabs) < 0.05)' runs/seeds again runs/seeds/seed=1/samples.h5

# A planted bias of a hundredth in ln q, with checksums to match
cp -r runs/seeds/seed=4 biased
/usr/bin/python3 -c 'import h5py, zlib
with h5py.File("biased/samples.h5", "r+") as f:
    log_q, rows = f["samples/log_q"], f.attrs["checksum_rows"]
    log_q[:] = log_q[:] + 0.01
    f["checksums/log_q"][:] = [zlib.crc32(log_q[i:i + rows]) for i in range(0, len(log_q), rows)]'
all_hold '.combined.replicas[0] | (.agree | not) and (has("log_z") | not)' runs/seeds/seed={1,2,3} biased

write_job sizes.yaml 4 0.4 "train: {steps: 300}" "sample: {count: 100000}" \
  "scan: {model.L: [4, 8, 16], model.beta: [0.34, 0.38, 0.42, 0.46]}"
expect 0 on 2 1 run sizes.yaml
# shellcheck disable=SC2016
all_hold '.fits | (.binder_crossings | length == 2) and (.susceptibility_peaks | length >= 2) and
  (.critical_beta[0] | pull(.beta; 0.44068679) < 3 and .beta.error < 0.003)' runs/sizes

# Between the runs, against runs that are there. The curve takes chains as well.
expect 0 lanes run sizes.yaml --set scan=none --set model.L=16 --set model.beta=0.4 --set output=between
expect 0 lanes run sizes.yaml --set scan=none --set model.L=16 --set model.beta=0.39 --set sampler.name=wolff \
  --set sample.count=400000 --set output=chain
there=$(analyze --json between | jq '.runs[0] | {exact, observables}')
# shellcheck disable=SC2016
all_hold "$there"' as $there | .combined.curves[0].points[0] | .beta == 0.4 and pull(.log_z; $there.exact.log_z) < 4 and
  pull(.observables.energy; $there.exact.energy) < 4 and .observables.energy.error < 5e-4 and
  pull(.observables.specific_heat; $there.exact.specific_heat) < 4 and
  pull(.observables.binder | .error *= 1.5; $there.observables.binder.value) < 4' --beta 0.4 runs/sizes/L=16* chain
