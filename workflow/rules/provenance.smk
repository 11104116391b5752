rule provenance:
    """Record the resolved config, the inputs' hashes, the versions and each step's cost."""
    input:
        steps=get_step_outputs,
    output:
        config="<results>/steps/provenance/{key}/config.yaml",
        versions="<results>/steps/provenance/{key}/versions.json",
        inputs="<results>/steps/provenance/{key}/inputs.json",
        steps="<results>/steps/provenance/{key}/steps.json",
    log:
        "<results>/logs/provenance/{key}.log",
    benchmark:
        "<results>/benchmarks/provenance/{key}.tsv"
    localrule: True
    conda:
        "../envs/semrepro.yaml"
    params:
        config=settings.model_dump(mode="json"),
        directories=get_step_directories,
        input_hashes=get_input_hashes,
    script:
        "../scripts/provenance.py"


use rule export as export_provenance with:
    input:
        export_to("provenance", stored(rules.provenance, "config", "versions", "inputs", "steps")),
    output:
        published("provenance", "config.yaml", "versions.json", "inputs.json", "steps.json", "manifest.json"),
    localrule: True
