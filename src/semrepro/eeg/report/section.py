"""The EEG study's section of the report."""

from collections.abc import Mapping

import pandas as pd

from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.eeg.report.accuracy import add_accuracy
from semrepro.eeg.report.analyses import add_analyses
from semrepro.eeg.report.attention import add_attention
from semrepro.eeg.report.comparisons import add_comparisons
from semrepro.eeg.report.conclusion import set_conclusion
from semrepro.eeg.report.controls import add_contrasts, add_controls
from semrepro.eeg.report.data_quality import add_quality
from semrepro.eeg.report.detectability import add_detectability, add_training_sizes
from semrepro.eeg.report.erp import add_erp
from semrepro.eeg.report.extensions import add_extensions
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.report.introduction import add_differences, add_introduction
from semrepro.eeg.report.methods import add_methods
from semrepro.eeg.report.robustness import add_robustness
from semrepro.eeg.report.training import add_training
from semrepro.report.section import Section


def write_section(
    section: Section, description: RunDescription, tables: Mapping[str, pd.DataFrame], cohort: list[Trials]
) -> None:
    """Add each part for which the run has results."""
    inputs = ReportInputs(description, tables, cohort)
    set_conclusion(section, inputs)
    add_introduction(section, inputs)
    add_accuracy(section, inputs)
    add_controls(section, inputs)
    add_contrasts(section, inputs)
    add_erp(section, inputs)
    add_analyses(section, inputs)
    add_comparisons(section, inputs)
    add_attention(section, inputs)
    add_detectability(section, inputs)
    add_training_sizes(section, inputs)
    add_extensions(section, inputs)
    add_training(section, inputs)
    add_robustness(section, inputs)
    add_quality(section, inputs)
    add_differences(section, inputs)
    add_methods(section, inputs)
