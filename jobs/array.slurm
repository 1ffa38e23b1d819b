#!/usr/bin/env bash
# A task for each point of a scan: sbatch --array=0-LAST jobs/array.slurm JOB.yaml [--set KEY=VALUE]...
#
# jobs/submit-scan works LAST out. Tasks may run in any order, and each requeues itself.
# With --first-point=N before JOB.yaml, task 0 runs point N, for scans that need several arrays.
#SBATCH --job-name=lanes
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --output=lanes-%A-%a.out
#SBATCH --open-mode=append
set -euo pipefail
# SLURM runs a copy of this script, but knows where the original is.
# shellcheck source=jobs/site.sh
source "$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.slurm.*|\1|p;T;q')/site.sh"

first=0
if [[ ${1:-} == --first-point=* ]]; then
  first=${1#*=}
  shift
fi
run_lanes run "$@" --point $((first + ${SLURM_ARRAY_TASK_ID:?give sbatch --array}))
