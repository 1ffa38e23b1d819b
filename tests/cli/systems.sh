#!/usr/bin/env bash
# Paths, limits and settings that are ordinary on other people's machines.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"

write_job job.yaml 4 0.4 "train: {steps: 20}" "sample: {count: 1000}"
expect 0 lanes run job.yaml --set output=plain

for output in a a/run ab/run; do
  expect 2 lanes run job.yaml --set output=$output --set sample.count=1e14
  said "on the disk of $output"
done

# Through each of Open MPI's two kinds of MPI-IO; the second is ROMIO, which MPICH has too.
name=$(printf 'long%.0s' {1..50})
for io in ompio ^ompio; do
  output=$name/$name/12:30/$io
  OMPI_MCA_io=$io expect 0 on 2 1 run job.yaml --set output="$output"
  same_bits plain "$output"
done

# Another user's semaphore cannot be opened. Nor can this one, which is a folder.
semaphore=/dev/shm/sem.OMPIO_0000000000000000.h5.partial
if unshare --map-root-user --mount mount -t tmpfs tmpfs /dev/shm 2>/dev/null; then
  expect 0 unshare --map-root-user --mount bash -ec "mount -t tmpfs tmpfs /dev/shm; mkdir $semaphore
    $(declare -f on); on 2 1 run job.yaml --set output=semaphore"
  same_bits plain semaphore
fi

# Under ulimit -v a job runs, or is refused before it writes. The sanitizers map terabytes.
if [[ $(ldd "$LANES_BIN/lanes") != *asan* ]]; then
  limited() {
    OMP_NUM_THREADS=$2 OMP_WAIT_POLICY=passive timeout -s KILL 60 \
      prlimit --as="$1"000000 --stack=8000000 lanes run job.yaml --set output="limited-$1-$2"
  }
  for megabytes in 200 350 500; do
    expect 0 limited $megabytes 2
    same_bits plain limited-$megabytes-2
  done
  expect 0 limited 300 16
  OMP_NUM_THREADS=1 expect 0 prlimit --as=500000000 --stack=500000000 lanes run job.yaml --set output=deep
  expect 2 limited 300 64
  said "of memory"
  [[ ! -e limited-300-64 ]] || fail "a job that cannot fit wrote something"
fi

if (($(OMP_NUM_THREADS='' nproc) > 1)); then
  OMP_PROC_BIND=true OMP_NUM_THREADS=1 mpirun --quiet --oversubscribe --bind-to none -np 2 \
    lanes run job.yaml --set output=bound --set train.steps=1e9 2>/dev/null </dev/null &
  await_file bound/job.yaml
  cores=$(for rank in $(pgrep -P $! -x lanes); do grep Cpus_allowed_list "/proc/$rank/status"; done)
  pkill -USR1 -P $! -x lanes
  wait $! || true
  [[ $(sort -u <<<"$cores" | wc -l) == 2 ]] || fail "two ranks are bound to the same cores: $cores"
fi
