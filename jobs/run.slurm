#!/usr/bin/env bash
# One node: sbatch [--cpus-per-task=N] jobs/run.slurm JOB.yaml [--set KEY=VALUE]...
#
# Two minutes before the time limit, SLURM sends SIGUSR1. The run commits its work and requeues itself.
#SBATCH --job-name=lanes
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --output=lanes-%j.out
#SBATCH --open-mode=append
set -euo pipefail
# SLURM runs a copy of this script, but knows where the original is.
# shellcheck source=jobs/site.sh
source "$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.slurm.*|\1|p;T;q')/site.sh"

run_lanes run "$@"
