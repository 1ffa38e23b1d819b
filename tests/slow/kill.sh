#!/usr/bin/env bash
# Runs that are killed again and again, often while they write and on changing numbers of ranks, end
# with the same bits. KILLS sets how many times, over all samplers.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

RANDOM=1
mapfile -t cases < <(all_cases)
cases+=(resampled)
export OMP_NUM_THREADS=1 LANES_PROGRESS=log OMPI_MCA_odls_base_sigkill_timeout=0
kills=0
for ((turn = 0; kills < ${KILLS:-52}; turn++)); do
  case=${cases[turn % ${#cases[@]}]}
  if [[ $case == resampled ]]; then
    write_job job.yaml 128 critical "train: {steps: 20, batch: 64, largest_L: 8}" "sample: {count: 2000, population: 700}"
  else
    write_case job.yaml "$case" 16 "train: {steps: 60, batch: 128}" "sample: {count: 30000}"
    fix_preparation job.yaml 6 60
  fi
  patience=70 # in milliseconds; a population is saved after 200
  [[ $case != resampled ]] || patience=900
  [[ $case != ising:han ]] || echo "measure: {mutual_information: strip, train_steps: 40, inner_samples: 8}" >>job.yaml
  [[ -e $case ]] || expect 0 lanes run job.yaml --set output="$case"
  rm -rf killed
  for ((attempt = 1; attempt <= 5; attempt++)); do
    : >stderr
    mpirun --quiet --oversubscribe --bind-to none -np $((1 + RANDOM % 4)) \
      lanes run job.yaml --set output=killed --set checkpoint.every=0 2>stderr </dev/null &
    while [[ ! -s stderr ]] && kill -0 $! 2>/dev/null; do sleep 0.005; done
    sleep "$((RANDOM % (patience * attempt)))e-3"
    pkill -KILL -P $! -x lanes || true
    status=0
    wait $! || status=$?
    ! grep -E 'damaged|^lanes:' stderr || fail "a kill did harm"
    ((status != 0)) || break
    kills=$((kills + 1))
    echo "$case: $(lanes status killed 2>&1 | cut -d ';' -f 1)" "$(find killed -name '*.partial' 2>/dev/null)"
  done
  expect 0 lanes run job.yaml --set output=killed
  same_bits "$case" killed
done
echo "$kills kills"
