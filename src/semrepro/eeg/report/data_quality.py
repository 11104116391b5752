"""The report's part on the quality of the EEG data."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from semrepro.eeg.io.events import format_counts
from semrepro.eeg.io.settings import CLASSES
from semrepro.eeg.preprocessing.quality import list_quality_notices, make_quality_tables
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.eeg.report.erp import add_participant_erps
from semrepro.eeg.report.inputs import ReportInputs
from semrepro.eeg.report.preprocessing import describe_ocular_correction
from semrepro.report.section import Section
from semrepro.stats.apa import format_estimate
from semrepro.stats.participants import compute_t_interval
from semrepro.text import format_count


def _summarize_quality(inputs: ReportInputs, counts: pd.DataFrame, noun: str) -> str:
    cohort, dropped, kept = inputs.cohort, counts["dropped"].sum(), counts[list(CLASSES)].sum()
    by_class = " and ".join(f"{count:,} {name}" for count, name in zip(kept, inputs.condition_names, strict=True))
    text = f"The analysis uses {format_count(kept.sum(), 'trial')} ({by_class}) of {format_count(len(cohort), noun)}. "
    reasons = Counter(reason for trials in cohort for _, reason in trials.dropped)
    text += (
        f"Dropped: {format_count(dropped, 'trial')} ({format_counts(reasons)}). "
        if dropped
        else "No trial was dropped. "
    )
    text += "".join(f"{notice} " for notice in list_quality_notices(cohort))
    affected = sum(bool(trials.bad_channels) for trials in cohort)
    return text + (f"{format_count(affected, 'participant')} had bad channels." if affected else "No channel was bad.")


def _merge_notes(cohort: Sequence[Trials]) -> list[str]:
    """Each note once, with the participants to whom it applies unless it applies to all."""
    participants_by_note: dict[str, list[str]] = {}
    for trials in cohort:
        for note in trials.notes:
            participants_by_note.setdefault(note, []).append(trials.participant)
    notes = [
        note if len(names) == len(cohort) else f"{', '.join(names)}: {note}"
        for note, names in participants_by_note.items()
    ]
    channel_counts = Counter(name.lower() for trials in cohort for name in trials.channels)
    spelling = {name.lower(): name for trials in cohort for name in trials.channels}
    if partial := sorted(spelling[name] for name, count in channel_counts.items() if count < len(cohort)):
        notes.append(
            f"Not every participant has {', '.join(partial)}. A model uses the channels that all its training "
            "participants have, and any that a test participant lacks are estimated from that participant's others."
        )
    return notes


def _add_artifacts(section: Section, inputs: ReportInputs, artifacts: pd.DataFrame, noun: str) -> None:
    """The ocular correction, and the rates of blinks and of rejection in each class if there were any."""
    cohort, rows = inputs.cohort, []
    for column, label in (("blink_rate", "Blinks, before correction"), ("rejection_rate", "Rejected")):
        rates = artifacts[column].to_numpy().reshape(-1, 2)
        if (rates := rates[~np.isnan(rates).any(axis=1)]).any():
            difference = format_estimate(*compute_t_interval(rates[:, 1] - rates[:, 0]), scale=100)
            rows.append((label, *(f"{rate:.1%}" for rate in rates.mean(axis=0)), difference))
    if {trials.ocular.status for trials in cohort} & {"corrected", "unnecessary"}:
        section.add_paragraph(describe_ocular_correction(cohort))
    if rows:
        section.add_table(
            pd.DataFrame(rows, columns=["Trials", *inputs.condition_names, "Difference, points"]),
            f"The mean rate over {noun}s, and the difference between the classes with its 95% interval.",
        )
    if counts := Counter(channels.split(",")[0] for trials in cohort for _, channels in trials.rejections):
        section.add_paragraph(f"The channels that caused the most rejections: {format_counts(counts, 8)}.")


def add_quality(section: Section, inputs: ReportInputs) -> None:
    """A heading, the trials kept and dropped, bad channels, and each participant's ERP."""
    cohort, simulated = inputs.cohort, inputs.simulated
    tables, noun = make_quality_tables(cohort), "simulated participant" if simulated else "participant"
    counts = tables["trials"]
    section.add_heading("Quality of the simulated data" if simulated else "Quality of the recordings")
    section.add_paragraph(_summarize_quality(inputs, counts, noun))
    if notes := _merge_notes(cohort):
        section.add_bullets(notes)
    if counts["dropped"].any():
        counts["why dropped"] = [format_counts(Counter(reason for _, reason in trials.dropped)) for trials in cohort]
    counts = counts.rename(columns=dict(zip(CLASSES, inputs.condition_names, strict=True)))
    section.add_table(counts, f"Trials kept in each class, and dropped, by {noun}.", collapsed=len(counts) > 12)
    if len(bad := tables["bad_channels"]):
        section.add_table(bad, f"Bad channels by {noun}, and what was done.", collapsed=len(bad) > 12)
    _add_artifacts(section, inputs, tables["artifacts"], noun)
    add_participant_erps(section, inputs)
