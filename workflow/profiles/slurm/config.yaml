# Account, partition and GPU flags are yours to add on the command line: see docs/cluster.md.
__use_yte__: true
__definitions__: [import subprocess]
executor: slurm
# Where Slurm keeps no accounts, sacct fails, and Snakemake would wait for ever for a job's end.
slurm-status-command: ?"squeue" if subprocess.getstatusoutput("sacct --allocations")[0] else "sacct"
jobs: 200
# Every job has one thread. With one core a submission, a group of short jobs runs in turn and fits any node.
cores: 1
local-cores: 1
# Each retry doubles a job's memory and time.
retries: 2
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
