"""What `semrepro check` says of the EEG study."""

import math
from typing import TYPE_CHECKING

from semrepro.eeg.design import Design, resolve_design
from semrepro.eeg.evaluation.statistics import ALIGNED_MODEL
from semrepro.report.verdicts import MIN_PARTICIPANT_COUNT
from semrepro.stats.apa import ALPHA
from semrepro.text import format_count

if TYPE_CHECKING:
    from semrepro.config.loader import Config


def describe_input(config: Config) -> list[str]:
    """Lines on the data, the splits and the fits to come. Raises every `InputError` that needs no preprocessing."""
    from semrepro.eeg.evaluation.cohort import check_own_models

    design = resolve_design(config.eeg, config.robustness, config.seed)
    check_own_models(design.own_models)
    return [*_describe_data(design), *_describe_splits(design), *_describe_sample_size(design), _describe_fits(design)]


def _describe_data(design: Design) -> list[str]:
    if not design.settings.simulated:
        from semrepro.eeg.io.summary import summarize_recordings  # imports MNE

        return summarize_recordings(design.sources, design.preprocessing, design.settings.data.terminal)
    simulation = design.settings.simulation
    return [
        f"Simulated cohort: {len(design.participants)} participants of {simulation.trials} trials, with an effect of "
        f"{simulation.effect:g} µV. Set eeg.data.path to use your own recordings."
    ]


def _format_range(counts: list[int]) -> str:
    return str(counts[0]) if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"


def _describe_splits(design: Design) -> list[str]:
    folds = design.folds
    training, test = (
        _format_range([len(fold.training) for fold in folds]),
        _format_range([len(fold.test) for fold in folds]),
    )
    return [
        f"Models: {', '.join(design.settings.models)}. Windows: {', '.join(design.settings.windows)}.",
        f"Outer folds: {len(folds)}, each training on {training} participants and testing {test}.",
    ]


def _describe_sample_size(design: Design) -> list[str]:
    """The smallest p of a one-sided sign-flip test on n participants is 2⁻ⁿ, and Holm's correction multiplies it."""
    count, lines = len(design.judged), []
    # The primary model's test is not corrected, and the aligned model's tests are a family of their own.
    family_size = len(set(design.settings.models) - {ALIGNED_MODEL}) * len(design.settings.windows) - 1
    min_uncorrected, min_corrected = (math.ceil(math.log2(max(size, 1) / ALPHA)) for size in (1, family_size))
    if count < min_uncorrected:
        lines.append(
            f"The cohort is too small to reach significance: with {format_count(count, 'test participant')} the "
            f"smallest possible p is {2**-count:.2g}, whatever the scores. A p under {ALPHA} takes {min_uncorrected}."
        )
    elif count < min_corrected:
        lines.append(
            f"With {count} test participants only the primary model can reach significance. The {family_size} other "
            f"tests are corrected together, and take {min_corrected} participants."
        )
    if count < MIN_PARTICIPANT_COUNT:
        lines.append(
            f"Deciding a claim takes {MIN_PARTICIPANT_COUNT} test participants, so the verdicts will be inconclusive."
        )
    return lines


def _describe_fits(design: Design) -> str:
    counts = design.count_fits()
    parts = ", ".join(f"{count:,} {purpose}" for purpose, count in counts.items() if count)
    return f"Fits to come: {sum(counts.values()):,} ({parts})."
