# `use rule` does not inherit `localrule`, so each export repeats it. An export may read a temporary file of this host.
rule export:
    """Copy stored outputs to their fixed paths. Each export rule inherits this one, and names its inputs and outputs."""
    log:
        "<results>/logs/export.log",
    priority: 1000
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    script:
        "../scripts/export.py"
