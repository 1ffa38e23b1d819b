#!/usr/bin/env bash
# Sourced by every script here.

# ---- What differs between sites: all of it is here ----
# module load openmpi hdf5 fftw
bin=${LANES_BIN:-$(dirname "${BASH_SOURCE[0]}")/../build/bin}
mpi=${LANES_SRUN_MPI:-pmix} # srun --mpi=list shows the choices
# A partition or an account goes on sbatch's command line, or in SBATCH_PARTITION and SBATCH_ACCOUNT.
# -------------------------------------------------------

# Failing that: beside an installed copy of these scripts, or on the path.
[[ -x $bin/lanes ]] || bin=$(dirname "${BASH_SOURCE[0]}")/../../../bin
[[ ! -x $bin/lanes ]] || PATH=$bin:$PATH

# run_lanes ARGUMENT...: one rank for each task, whose threads are bound to its cores. After a clean
# stop the job goes back into the queue, unless it was cancelled.
run_lanes() {
  local status=0 id=$SLURM_JOB_ID
  # One task of an array has the number of the whole, which would requeue them all.
  [[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || id=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
  # srun does not take --cpus-per-task over from sbatch, but would take --export=NONE.
  srun --mpi="$mpi" --export=ALL --cpus-per-task="$OMP_NUM_THREADS" --kill-on-bad-exit lanes "$@" ||
    status=$?
  if ((status == 75)) && [[ $(scontrol show job "$id") == *JobState=RUNNING* ]]; then
    echo "Requeueing job $id" >&2
    scontrol requeue "$id"
  fi
  return "$status"
}
