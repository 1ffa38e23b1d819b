#!/usr/bin/env bash
# Runs stored in each format version open whole and go on. One of a newer version is refused by name.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

for stored in "$source_folder"/tests/fixtures/version-*/*/; do
  rm -rf run
  cp -r "$stored" run
  analyze --json --force run | jq '.runs[0] | {samples, log_z, observables, mutual_information}' >found.json
  # The same samples give the same values. How their errors are judged may improve.
  # Those kept with version 1 lack the allowance for unseen states, which is large in 400 samples.
  widest=2.7
  [[ $stored != */version-1/* ]] || widest=3.5
  jq -e --slurpfile kept run/expected.json --argjson widest $widest '. as $found | $kept[0] | [paths(numbers) as $p |
    [getpath($p), ($found | getpath($p))] | if $p[-1] == "error" then .[1] / .[0] | . > 1 / 2.7 and . < $widest
    else .[0] - .[1] | fabs < 1e-9 end] | length > 10 and all' found.json >/dev/null || fail "$stored gives other results"
  # Stored weights still mean the same: with the samples gone, they draw them again.
  expect 0 lanes run run/job.yaml --set output=run --set sample.count=3000
  ! grep -q damaged stderr || fail "$stored counts as damaged"
  holds run '.samples == 3000'
  cp "$stored"/{checkpoint.h5,job.yaml} run
  rm run/samples.h5
  expect 0 lanes run run/job.yaml --set output=run
  # Chains part ways on another kind of CPU.
  ! is_net run/job.yaml || holds run "pull(.log_z; $(jq .log_z.value run/expected.json)) < 0.5"
done

cp -r "$source_folder/tests/fixtures/version-1/frontier" newer
/usr/bin/python3 -c 'import h5py
for name in "checkpoint", "samples":
    with h5py.File(f"newer/{name}.h5", "r+") as f:
        f.attrs["format_version"] = 99'
before=$(fingerprint newer | grep h5)
expect 1 analyze newer
said "newer/samples.h5: it has format version 99"
expect 1 lanes run newer/job.yaml --set output=newer
said "newer/checkpoint.h5: it has format version 99"
[[ $(fingerprint newer | grep h5) == "$before" ]] || fail "a newer file was touched"
