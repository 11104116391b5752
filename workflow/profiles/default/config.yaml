# Content keys cover the code, params and inputs. Snakemake's other triggers would rerun jobs after a move or reinstall.
rerun-triggers: [mtime]
# Outputs are written atomically, and the run holds a lock that the operating system releases after a crash.
ignore-incomplete: true
nolock: true
# Solving for the best schedule takes longer than most jobs.
scheduler: greedy
show-failed-logs: true
# On a cluster, this many participants are preprocessed in one submission.
group-components: [preprocess=10]
