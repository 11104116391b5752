"""The controls for eye activity, trial order and items, and the further contrasts."""

import pandas as pd

from semrepro.eeg.report.inputs import ReportInputs, capitalize
from semrepro.eeg.report.result import CONTROL_NAMES, Result, read_result
from semrepro.report.section import Section
from semrepro.stats.apa import format_p_cell

CONTROL_DESCRIPTIONS = {
    "ocular": "The ocular control applied the recommended decoder to the uncorrected eye signals alone.",
    "trial_order": "The order control predicted the class from a cubic function of the trial's relative position.",
}
OCULAR_CAVEAT = "Electrodes near the eyes also record the brain, so this control can overstate the part of the eyes."
SIMULATED_OCULAR_CAVEAT = (
    "The simulation has no eye activity: this control reads frontal channels, which the simulated effect also reaches."
)
ADJUSTMENT_DESCRIPTION = (
    "A model's AUC was adjusted for a control by comparing only trials in the same quantile of the control's output, "
    "after regressing that output out of the model's. The control was taken to explain the score if the 95% interval "
    "of the adjusted AUC did not lie above chance."
)


def describe_controls(inputs: ReportInputs) -> str:
    """Sentences for the methods on the controls that were run."""
    result = read_result(inputs)
    sentences = [CONTROL_DESCRIPTIONS[name] for name in result.controls]
    if any(control.adjusted for control in result.controls.values()):
        sentences.append(ADJUSTMENT_DESCRIPTION)
    if result.unseen_items:
        sentences.append(
            f"To test generalisation to unseen items, the items were divided into up to {inputs.settings.item_folds} "
            "folds, and each trial was scored by a model trained on neither its participant nor its item. "
            "The interval and test of that score include the variance between items."
        )
    return " ".join(sentences)


def add_controls(section: Section, inputs: ReportInputs) -> None:
    """Add the primary model's score beside each control."""
    result = read_result(inputs)
    if inputs.simulated and not any(control.adjusted for control in result.controls.values()):
        return
    scores = {"The model, on all items": result.all_items, "The model, on unseen items": result.unseen_items}
    for name, control in result.controls.items():
        scores[f"{capitalize(CONTROL_NAMES[name])} alone"] = control.alone
        scores[f"The model, adjusted for {CONTROL_NAMES[name]}"] = control.adjusted
    rows = [(label, score.format_auc(), format_p_cell(score.p)) for label, score in scores.items() if score]
    section.add_heading("Controls")
    section.add_paragraph(" ".join(_interpret_controls(inputs, result)))
    caption = (
        f"The {inputs.get_run_name(inputs.primary_model, 'whole')} and its controls, with 95% intervals and one-sided "
        "p. eeg/controls.csv and eeg/adjusted_scores.csv have the other models."
    )
    section.add_table(pd.DataFrame(rows, columns=["Predictor", "AUC", "p"]), inputs.format_caption(caption))


def _interpret_controls(inputs: ReportInputs, result: Result) -> list[str]:
    sentences = ["A decoder uses anything that differs between the classes, whether or not it comes from the brain."]
    for name, control in result.controls.items() if result.decidable else ():
        alone = "predicts" if control.alone.above_chance else "does not reliably predict"
        sentence = f"{capitalize(CONTROL_NAMES[name])} alone {alone} the class"
        if control.adjusted and result.score.above_chance:
            adjusted = "is no longer reliably" if control.explains_score else "stays"
            sentence += f", and the model {adjusted} above chance when adjusted for it"
        sentences.append(f"{sentence}.")
        if name == "ocular" and control.alone.above_chance:
            sentences.append(SIMULATED_OCULAR_CAVEAT if inputs.simulated else OCULAR_CAVEAT)
    if not result.unseen_items and not inputs.simulated:
        sentences.append(
            "Items were not held out, so a model could recognise stimuli that recur across participants. If the "
            "recordings name each trial's stimulus, eeg.data.item_column tests that."
        )
    return sentences


def add_contrasts(section: Section, inputs: ReportInputs) -> None:
    """Add the primary model's result on each further contrast."""
    if not (contrasts := inputs.settings.data.contrasts):
        return
    rows = []
    for name, (negative, positive) in contrasts.items():
        result = read_result(inputs, name)
        rows.append(
            {"Contrast": name, "Classes": f"{'/'.join(positive)} versus {'/'.join(negative)}"}
            | {"AUC": result.score.format_auc(), "p": format_p_cell(result.score.p)}
            | {
                f"{capitalize(CONTROL_NAMES[key])} alone": value.alone.format_auc()
                for key, value in result.controls.items()
            }
            | {"Outcome": f"Decoding {result.format_outcome()}."}
        )
    section.add_heading("Further contrasts")
    caption = (
        "The primary model's score, on unseen items where they are known. The intervals and the one-sided p are not "
        "corrected for the number of contrasts. Each contrast's tables are in eeg/contrasts/."
    )
    section.add_table(pd.DataFrame(rows), inputs.format_caption(caption))
