rule sweep:
    """Tabulate the verdicts in the cells of `robustness.mode: grid`, and draw their phase diagram."""
    input:
        claims=stored(rules.claims, "claims"),
        robustness=stored(rules.claims, "robustness"),
    output:
        table="<results>/steps/sweep/{key}/sweep.csv",
        section="<results>/steps/sweep/{key}/section.json",
        figures=directory("<results>/steps/sweep/{key}/figures"),
    log:
        "<results>/logs/sweep/{key}.log",
    benchmark:
        "<results>/benchmarks/sweep/{key}.tsv"
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    params:
        # Lists of pairs, since the order of the settings decides the diagram's axes.
        grids={study: list(axes.items()) for study, axes in settings.grids.items()},
    script:
        "../scripts/sweep.py"


if settings.grids:

    use rule export as export_sweep with:
        input:
            export_to("", stored(rules.sweep, "table", "figures")),
        output:
            published("", "sweep.csv", "figures/"),
        localrule: True
