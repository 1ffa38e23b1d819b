#!/usr/bin/env bash
# usage: sbatch jobs/run.slurm JOB.yaml [--set KEY=VALUE]...
#
# Two minutes before the time limit, SLURM sends SIGUSR1: the run commits its work and exits with
# status 75. Submit the same command again to continue it.
#SBATCH --job-name=lanes
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --output=lanes-%j.out
#SBATCH --open-mode=append
set -euo pipefail

# ---- What differs between sites ----
# module load openmpi hdf5 fftw openblas
bin=${LANES_BIN:-build/bin}
mpi=${LANES_SRUN_MPI:-pmix}
# ------------------------------------

export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
# srun does not take --cpus-per-task over from sbatch.
exec srun --mpi="$mpi" --cpus-per-task="$OMP_NUM_THREADS" "$bin/lanes" run "$@"
