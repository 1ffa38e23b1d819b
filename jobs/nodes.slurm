#!/usr/bin/env bash
# Many nodes: sbatch --nodes=N --ntasks-per-node=R --cpus-per-task=T jobs/nodes.slurm JOB.yaml [--set KEY=VALUE]...
#
# Give each rank the cores of one socket or NUMA domain, so R is their number and R x T the node's
# cores. A scan's points run side by side, one on each rank, unless --groups follows the job.
#SBATCH --job-name=lanes
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=8
#SBATCH --hint=nomultithread
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --output=lanes-%j.out
#SBATCH --open-mode=append
set -euo pipefail
# SLURM runs a copy of this script, but knows where the original is.
# shellcheck source=jobs/site.sh
source "$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.slurm.*|\1|p;T;q')/site.sh"

export SLURM_CPU_BIND=cores OMP_PLACES=cores OMP_PROC_BIND=close
run_lanes run "$@"
