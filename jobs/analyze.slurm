#!/usr/bin/env bash
# After a run: sbatch --dependency=afterok:JOBID jobs/analyze.slurm RUN... [OPTION]...
#
# The dependency outlasts requeues. The results go to this job's log.
#SBATCH --job-name=lanes
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=0:30:00
#SBATCH --kill-on-invalid-dep=yes
#SBATCH --output=lanes-%j.out
#SBATCH --open-mode=append
set -euo pipefail
# SLURM runs a copy of this script, but knows where the original is.
# shellcheck source=jobs/site.sh
source "$(scontrol show job "$SLURM_JOB_ID" | sed -n 's|^ *Command=\(.*\)/[^/]*\.slurm.*|\1|p;T;q')/site.sh"

analyze "$@"
