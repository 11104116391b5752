# The input and params functions of the dementia rules.
from dataclasses import asdict

from semrepro.dementia.design import DOSES, Design

dementia_design = Design(settings.dementia, settings.robustness, settings.seed)

DEMENTIA_MODEL = settings.dementia.dump_model_settings()
DEMENTIA_THERAPY = settings.dementia.therapy and settings.dementia.therapy.model_dump()
DEMENTIA_TABLES = [
    *("errors.csv", "curves.csv", "table1.csv", "doses.csv", "features.csv"),
    *("naming.csv", "responses.csv", "similarity.csv"),
    *(("therapy.csv", "therapy_gain.csv") if DEMENTIA_THERAPY else ()),
]


def list_dementia_seed_chunks(wildcards):
    return list(dementia_design.seed_chunks)


def list_dementia_dose_chunks(wildcards):
    return list(dementia_design.dose_seed_chunks)


def list_dementia_therapy_chunks(wildcards):
    return list(dementia_design.therapy_seed_chunks)


def list_dementia_variation_chunks(wildcards):
    return list(dementia_design.variation_chunks)


def get_dementia_first_chunk(wildcards):
    return next(iter(dementia_design.seed_chunks))


def get_dementia_seed_range(wildcards):
    first, last = map(int, wildcards.seeds.split("-"))
    return [first, last + 1]


def get_dementia_variations(wildcards):
    return [asdict(variation) for variation in dementia_design.variation_chunks[wildcards.variations]]


def estimate_dementia_seconds(wildcards):
    return dementia_design.estimate_seconds(len(range(*get_dementia_seed_range(wildcards))))


def estimate_dementia_variation_seconds(wildcards):
    return dementia_design.estimate_variation_seconds(dementia_design.variation_chunks[wildcards.variations])


def get_dementia_evidence(wildcards):
    return flatten_paths(get_paths(wildcards) for get_paths in DEMENTIA_EVIDENCE)
