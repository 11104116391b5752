"""Paired comparisons of the models, and the attention × window ANOVA."""

import pandas as pd

from semrepro.eeg.report.inputs import ReportInputs
from semrepro.report.section import Section
from semrepro.stats.apa import format_anova, format_estimate, format_p_cell

PLANNED_COMPARISONS = {
    "attention_gain": "In a planned comparison on the {whole}, attention changed the GRU's balanced accuracy by "
    "{change}.",
    "whole_gain": "Reading the {whole} instead of the {terminal} changed the attention GRU's balanced accuracy by "
    "{change}.",
}


def add_comparisons(section: Section, inputs: ReportInputs) -> None:
    """Add the comparisons that decide claims, then all pairs."""
    if not inputs.has_table("comparisons") or inputs.judged_count < 2:
        return
    comparisons = inputs.get_table("comparisons")
    accuracy, auc = (comparisons[comparisons.score == score].reset_index() for score in ("balanced_accuracy", "auc"))
    section.add_heading("Comparing the models")
    sentences = _describe_planned(inputs)
    sentences.append("The comparisons in the table are exploratory, so their p values are corrected for their number.")
    section.add_paragraph(" ".join(sentences))
    columns = ["difference", "low", "high"]
    table = pd.DataFrame(
        {
            "Model": map(inputs.get_run_label, auc.model, auc.window, strict=True),
            "Minus": map(inputs.get_run_label, auc.other_model, auc.other_window, strict=True),
            "Balanced accuracy (points)": [format_estimate(*row, scale=100) for row in accuracy[columns].to_numpy()],
            "p (accuracy)": accuracy.p_holm.map(format_p_cell),
            "AUC": [format_estimate(*row, digits=3) for row in auc[columns].to_numpy()],
            "p (AUC)": auc.p_holm.map(format_p_cell),
        }
    )
    caption = "Paired differences with uncorrected 95% intervals, and two-sided permutation p with Holm's correction."
    section.add_table(table, inputs.format_caption(caption), collapsed=len(table) > 6)
    if inputs.has_table("anova"):
        attention, window, interaction = (format_anova(row) for _, row in inputs.get_table("anova").iterrows())
        correction = ", with F corrected for the dependence of cross-validated scores" if inputs.cross_validated else ""
        section.add_copyable(
            f"Balanced accuracy{' on simulated data' if inputs.simulated else ''} was analysed in a 2 (attention: "
            f"with, without) × 2 (window: whole, terminal) repeated-measures ANOVA{correction}. "
            f"Attention: {attention}. Window: {window}. Attention × window: {interaction}.",
            "Attention × window ANOVA",
        )


def _describe_planned(inputs: ReportInputs) -> list[str]:
    estimates = inputs.measures.filter(["mean", "low", "high"])
    return [
        sentence.format(**inputs.window_names, change=format_estimate(*estimates.loc[measure], unit=" points"))
        for measure, sentence in PLANNED_COMPARISONS.items()
        if measure in estimates.index
    ]
