# Input, params and resource functions of the EEG analyses.

from semrepro.eeg.analysis.settings import (
    TABLE_NAMES,
    WITHIN_DECODERS,
    ErpSettings,
    list_analysis_tables,
    select_decoders,
)
from semrepro.eeg.models.registry import LINEAR_DECODERS

ANALYSES = settings.eeg.list_analyses(settings.eeg.simulated)
TIME_ANALYSES = [name for name in ANALYSES if name in ("time_resolved", "temporal_generalization")]
PATTERN_MODELS = select_decoders(settings.eeg.models, LINEAR_DECODERS)
WITHIN_MODELS = select_decoders(settings.eeg.models, WITHIN_DECODERS)
# The tables that each rule publishes. A rule without any is not run, unless another reads it.
ANALYSIS_TABLES = {
    "eeg_erp": list_analysis_tables(ANALYSES, "erp"),
    "eeg_time_resolved": list_analysis_tables(ANALYSES, *TIME_ANALYSES),
    "eeg_patterns": list_analysis_tables(ANALYSES, "patterns"),
    "eeg_within_participant": list_analysis_tables(ANALYSES, "within_participant"),
    "eeg_power": list_analysis_tables(ANALYSES, "power"),
}
ANALYSIS_RULES = [name for name, tables in ANALYSIS_TABLES.items() if tables]


def is_erp_required(wildcards):
    """Whether the config asks for the amplitude test, so that data which do not allow it are an error."""
    return "erp" in (settings.eeg.analyses or []) or settings.eeg.erp != ErpSettings()


def get_participant_slugs(wildcards):
    return list(map(make_slug, get_design().participants))


def get_windows(wildcards):
    return [get_design().make_window(name).model_dump() for name in settings.eeg.windows]


def is_cross_validated(wildcards):
    return len(get_design().folds) > 1


def list_analysis_exports():
    """One export per rule and contrast, so that a table is a target that needs no other analysis."""
    for contrast in (None, *settings.eeg.data.contrasts):
        slug = make_contrast_slug(contrast)
        for name in ANALYSIS_RULES:
            directories = ["evoked"] if name == "eeg_erp" else []
            yield SimpleNamespace(
                rule_name=f"eeg_export_{name.removeprefix('eeg_')}_{slug}",
                parent=f"eeg/contrasts/{contrast}" if contrast else "eeg",
                source=stored(getattr(rules, name), "tables", *directories, contrast=slug),
                names=expand_tables("", ANALYSIS_TABLES[name]) + [f"{directory}/" for directory in directories],
            )


def get_result_frames(wildcards):
    """The directories of tables that the report reads: each rule's, for each contrast."""
    names = ["eeg_statistics", *ANALYSIS_RULES]
    return flatten_paths(stored(getattr(rules, name), "frames", contrast=CONTRAST_SLUGS)(wildcards) for name in names)


def estimate_analysis_seconds(wildcards):
    return 10 + len(get_design().participants) * max(1, get_workload().trial_megabytes)
