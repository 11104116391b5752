#!/usr/bin/env bash
# Starts or stops a real one-node Slurm on loopback, with all its state in DIRECTORY.
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
#
#   slurm.sh start DIRECTORY, then: export SLURM_CONF=DIRECTORY/slurm.conf PATH=DIRECTORY/bin:$PATH
#   slurm.sh stop DIRECTORY
set -euo pipefail
directory=$(realpath -m "${2:?usage: slurm.sh start|stop DIRECTORY}")
export SLURM_CONF=$directory/slurm.conf PATH=$PATH:/usr/sbin

start() {
  mkdir -p "$directory"/{state,spool,bin}
  local host
  host=$(hostname -s)
  (umask 077 && head -c 128 /dev/urandom >"$directory/munge.key")
  munged --force --key-file "$directory/munge.key" --socket "$directory/munge.socket" --pid-file "$directory/munged.pid" \
    --log-file "$directory/munged.log" --seed-file "$directory/munged.seed"
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$directory/munge.socket
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
MinJobAge=3600
StateSaveLocation=$directory/state
SlurmdSpoolDir=$directory/spool
SlurmctldPidFile=$directory/slurmctld.pid
SlurmdPidFile=$directory/slurmd.pid
SlurmctldLogFile=$directory/slurmctld.log
SlurmdLogFile=$directory/slurmd.log
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
PartitionName=gpu Nodes=ALL State=UP
CONF
  # Snakemake's job step drops SLURM_CONF, and srun would then look for a controller by DNS.
  printf '#!/bin/sh\nSLURM_CONF="%s" exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$directory/bin/srun"
  chmod +x "$directory/bin/srun"
  slurmctld -f "$SLURM_CONF"
  slurmd -f "$SLURM_CONF"
  for _ in {1..60}; do
    [[ $(sinfo --noheader --partition main --format %t) == idle ]] && return
    sleep 0.5
  done
  tail "$directory"/slurm*.log >&2
  return 1
}

stop() {
  [[ -f $directory/slurmctld.pid ]] && scancel --me || true
  for daemon in slurmd slurmctld munged; do
    [[ -f $directory/$daemon.pid ]] && kill "$(cat "$directory/$daemon.pid")" || true
  done
}

case $1 in
  start | stop) "$1" ;;
  *) echo "usage: slurm.sh start|stop DIRECTORY" >&2 && exit 2 ;;
esac
