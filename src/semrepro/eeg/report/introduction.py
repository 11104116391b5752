"""The source study, this run's data, and how the two differ."""

from semrepro.eeg.cohort import DEFAULT_EFFECT, PUBLIC_EFFECT
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.settings import GRU_MODELS
from semrepro.report.section import Section
from semrepro.text import format_count

SOURCE_ACCOUNT = (
    "Motomura et al. asked whether a single trial of EEG shows that a listener has just heard a sentence whose "
    "terminal phrase is semantically incongruent. Their model is a bidirectional gated recurrent unit (GRU) network, "
    "with an attention layer that learns which samples to weight. They compared it with and without attention, on the "
    "whole sentence and on the terminal phrase alone, in participants on whom it had not been trained."
)


def add_introduction(section: Section, inputs: ReportInputs) -> None:
    """Say what the run's data are."""
    trial_count = sum(len(trials.label) for trials in inputs.cohort)
    if not inputs.simulated:
        negative, positive = inputs.condition_names
        section.add_paragraph(
            f"This run classifies each of {trial_count:,} trials from your {len(inputs.cohort)} participants as "
            f"{negative} or {positive}. Every participant is scored by models that were trained on other participants."
        )
        return
    effect = inputs.settings.simulation.effect
    text = (
        f"Their recordings are not public, so this run uses {len(inputs.cohort)} simulated participants "
        f"({trial_count:,} trials), in whom an incongruent terminal phrase adds a centro-parietal negativity of "
        f"{effect:g} µV. The effect in public data is about {PUBLIC_EFFECT:g} µV."
    )
    if effect == DEFAULT_EFFECT:
        text += (
            " The simulated effect is a calibration: it is the smallest of the sizes tried at which the GRU with "
            "attention exceeded chance on other simulated cohorts, so its success here is not a finding."
        )
    section.add_paragraph(SOURCE_ACCOUNT)
    section.add_paragraph(
        f"{text} A simulation shows how the method behaves, and can neither confirm nor refute a finding about people."
    )


def add_differences(section: Section, inputs: ReportInputs) -> None:
    """List the differences from the source study, if its models were run."""
    if not GRU_MODELS.keys() & inputs.settings.models:
        return
    section.add_heading("Differences from Motomura et al.")
    items = ["Their accuracies are not quoted, because the available copy of their slides lacks that figure's values."]
    if inputs.simulated:
        items.append(
            "In the simulation, nothing before the terminal phrase depends on the class. They suggest that in real "
            "listeners it may."
        )
    else:
        section.add_paragraph(SOURCE_ACCOUNT)
        items.append("The verdicts below say whether their claims hold on your data, which may be from another task.")
    if inputs.description.figure_participants:
        items.append(
            "They tested four participants, with whom no permutation p can be below 1/16. The claims here rest on "
            f"{format_count(inputs.judged_count, 'further test participant')}."
        )
    elif inputs.cross_validated:
        items.append("They tested four held-out participants. Here every participant is tested once.")
    items.append(
        "They state no sampling rate, noise scale, optimiser, batch size or training length, and do not say whether "
        "their folds separated participants. The methods below give the values used here."
    )
    section.add_bullets(items)
