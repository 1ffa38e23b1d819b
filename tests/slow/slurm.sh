#!/usr/bin/env bash
# The shipped scripts on a private one-node SLURM, on loopback.
# shellcheck source=tests/support.sh
source "$(dirname "$0")/../support.sh"
PATH=$PATH:/usr/sbin
((EUID == 0)) || skip "a private SLURM needs root"

port=$((20000 + $$ % 10000))
chmod 755 .
mkdir state spool
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=private
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
KillWait=5
MaxArraySize=3
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
END
mungekey --create --keyfile="$PWD/munge.key"
munged --foreground --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
  --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &>munge.log &
daemons=($!)
trap 'scancel --me || true; kill "${daemons[@]}"; wait; rm -rf "$scratch"' EXIT

# await CONDITION
await() {
  for _ in $(seq 1200); do
    ! eval "$1" || return 0
    sleep 0.1
  done
  fail "never true: $1" "$(squeue --states=all; tail -n 20 ./*.out ./*.log)"
}

state_is() {
  [[ $(squeue --noheader --states=all --jobs="$1" --format=%T | sort -u) == "$2" ]]
}

await '[[ -S munge.socket ]]'
slurmctld -D &>slurmctld.log &
daemons+=($!)
slurmd -D -N localhost &>slurmd.log &
daemons+=($!)
await 'sinfo --noheader 2>/dev/null | grep -q idle'
jobs=$source_folder/jobs

# What SLURM does near the time limit, without the minutes of waiting.
write_job job.yaml 32 critical "train: {steps: 3000, batch: 64}" "sample: {count: 100000}"
id=$(sbatch --parsable "$jobs/run.slurm" job.yaml --set output="with spaces")
analysis=$(sbatch --parsable --dependency="afterok:$id" "$jobs/analyze.slurm" "with spaces")
await '[[ -e "with spaces/job.yaml" ]]'
scancel --signal=USR1 "$id"
await "state_is $analysis COMPLETED"
grep -q "stopped by SIGUSR1" "lanes-$id.out" || fail "the log of the first start is lost"
scontrol show job "$id" | grep -q Restarts=1 || fail "the job was not requeued"
grep -q "verdict: ok" "lanes-$analysis.out" || fail "no analysis"
expect 0 lanes run job.yaml --set output=whole
same_bits whole "with spaces"

id=$(sbatch --parsable --nodes=1 --cpus-per-task=1 "$jobs/nodes.slurm" job.yaml --set output=ranks)
await '[[ -e ranks/job.yaml ]]'
scancel --signal=USR1 "$id"
await "state_is $id COMPLETED"
grep -q "on 2 ranks" "lanes-$id.out" || fail "not two ranks"
same_bits whole ranks

cancelled=$(sbatch --parsable "$jobs/run.slurm" job.yaml --set output=cancelled --set train.steps=1e9)
failed=$(sbatch --parsable "$jobs/run.slurm" job.yaml --set model.L=1)
await '[[ -e cancelled/job.yaml ]]'
scancel "$cancelled"

# The last task has the array's own number. Its stop must not disturb the others.
write_job scan.yaml 24 0.3 "train: {steps: 100}" "sample: {count: 300000}" "scan: {model.beta: [0.2, 0.3, 0.4]}"
expect 0 "$jobs/submit-scan" --cpus-per-task=1 scan.yaml
read -r _ array analysis < <(grep -o '[0-9]\+' stdout | xargs)
await '[[ -e runs/scan/beta=0.4/job.yaml && -e runs/scan/beta=0.2/job.yaml ]]'
scancel --signal=USR1 "${array}_2"
await "state_is $analysis COMPLETED"
[[ $(scontrol show job "$array" | grep -c Restarts=1) == 1 ]] || fail "not just one task was requeued"
[[ $(grep -c "verdict: ok" "lanes-$analysis.out") == 3 ]] || fail "the scan was not analysed"
expect 0 lanes run scan.yaml --set output=local --point 2
same_bits {local,runs/scan}/beta=0.4
state_is "$cancelled" CANCELLED || fail "a cancelled job came back"
state_is "$failed" FAILED || fail "a failed job came back"

# More points than an array may have, options in two words, and none of the caller's environment.
write_job wide.yaml 4 0.3 "train: {steps: 20}" "sample: {count: 1000}" "scan: {model.beta: [0.1, 0.2, 0.3, 0.4]}"
mkdir -p site/build
cp -r "$jobs" site
ln -s "$LANES_BIN" site/build/bin
expect 0 site/jobs/submit-scan -p all --export NONE -c 1 wide.yaml --set output=wide
read -r _ _ _ analysis < <(grep -o '[0-9]\+' stdout | xargs)
await "state_is $analysis COMPLETED || state_is $analysis FAILED"
expect 0 lanes status wide
said "4 of 4 points finished"
grep -q "beta=0.4" "lanes-$analysis.out" || fail "the last array was not analysed"

# Without an MPI plug-in, tasks of one run leave it to one, and tasks with runs of their own do those.
expect 0 srun -n 2 --mpi=none --kill-on-bad-exit env OMP_NUM_THREADS=1 lanes run job.yaml --set output=lone
said "--mpi=pmix"
same_bits whole lone
# shellcheck disable=SC2016 # each task's own number
expect 0 srun -n 2 --mpi=none bash -c 'exec lanes run wide.yaml --set output=own --point $SLURM_PROCID'
expect 0 lanes status own
said "2 of 4 points finished"
