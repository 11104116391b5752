# The typed config, and the helpers that every study's rules use. docs/architecture.md explains them.
from pathlib import Path

from semrepro.bundled_files import CONFIG, TEMPLATES
from semrepro.config.snakemake import ESTIMATE_ONLY, read_snakemake_config
from semrepro.errors import exit_on_input_error
from semrepro.report.catalog import read_catalog
from semrepro.workflow.exports import Exports
from semrepro.workflow.keys import flatten_paths
from semrepro.workflow.resources import request_memory, request_runtime
from semrepro.workflow.session import Session, prepare_job_environment
from semrepro.workflow.steps import StepIndex, user_files

prepare_job_environment()
with exit_on_input_error():
    settings, results_directory = read_snakemake_config(config, workflow.configfiles)
    catalog = read_catalog(CONFIG / "claims.yaml")


pathvars:
    results=results_directory,


wildcard_constraints:
    key=r"[0-9a-f]{16}(\.\d+)?",


# An importing workflow may have moved <results>.
RESULTS = Path(workflow.pathvars.get("results"))

index = StepIndex(RESULTS, lambda: workflow.dag_settings.forcerun, hashes_inputs=ESTIMATE_ONLY not in config)
stored, wait_for = index.stored, index.wait_for

exports = Exports(index, settings.studies)
export_to, published = exports.export_to, exports.published

session = Session(index, exports)


def if_selected(study, input_functions):
    """An input function that gives no files unless the config selects `study`."""
    return lambda wildcards: flatten_paths(
        function(wildcards) for function in input_functions if study in settings.studies
    )


def get_section_files(name):
    """An input function for the output `name` of each selected study's figures rule."""
    return lambda wildcards: [stored(getattr(rules, f"{study}_figures"), name)(wildcards) for study in settings.studies]


def get_sweep_files(name):
    """An input function for the sweep's output `name`, if the config has a sweep."""
    return lambda wildcards: [stored(rules.sweep, name)(wildcards)] if settings.grids else []


def get_step_outputs(wildcards):
    return [index.flag_path(path, wildcards) for step in exports.list_steps() for path in step.paths]


def get_step_directories(wildcards):
    return [str(step.directory.relative_to(RESULTS)) for step in exports.list_steps(include_retained=True)]


def get_input_hashes(wildcards):
    exports.list_steps(include_retained=True)
    return {path: digest for path, digest in index.identifier.user_files.items() if Path(path).parent != TEMPLATES}
