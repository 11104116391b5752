"""What the EEG section reads: a finished run's description, tables and trials."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from semrepro.eeg.evaluation.description import RunDescription
from semrepro.eeg.preprocessing.trials import Trials
from semrepro.eeg.settings import EegSettings
from semrepro.report.section import Section
from semrepro.report.style import GREY
from semrepro.report.verdicts import MIN_PARTICIPANT_COUNT
from semrepro.stats.apa import format_estimate

MODEL_NAMES = {
    "attention_gru": "GRU with attention",
    "gru": "GRU without attention",
    "mlp": "MLP",
    "lda": "shrinkage LDA",
    "xdawn": "xDAWN decoder",
    "eegnet": "EEGNet",
    "recommended": "recommended decoder",
    "recommended_aligned": "aligned decoder",
    "time_frequency": "time-frequency LDA",
}
STUDY_RUN = ("attention_gru", "whole")
"""The model and window that Motomura et al. propose."""


def get_model_name(model: str) -> str:
    """A model's name in prose. A user's own model keeps its import path."""
    return MODEL_NAMES.get(model, model)


def _format_events(events: set[str]) -> str:
    """As in "unrelated" or "event 221/222"."""
    names = sorted(events)
    text = "/".join(names[:3]) + ("/…" if len(names) > 3 else "")
    return f"event {text}" if names[0].isdigit() else text


def capitalize(text: str) -> str:
    """Unlike `str.capitalize`, this leaves acronyms intact."""
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class ReportInputs:
    """`tables` holds each eeg/<name>.csv that has rows."""

    description: RunDescription
    tables: Mapping[str, pd.DataFrame]
    cohort: list[Trials]

    def has_table(self, name: str) -> bool:
        return name in self.tables and not self.tables[name].empty

    def get_table(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    @property
    def settings(self) -> EegSettings:
        return self.description.settings

    @property
    def simulated(self) -> bool:
        return self.description.simulated

    @property
    def window_names(self) -> dict[str, str]:
        """Each window's name in prose. A user's trials need not be sentences."""
        names = ("whole sentence", "terminal phrase") if self.simulated else ("whole epoch", "terminal window")
        return {"whole": names[0]} | ({"terminal": names[1]} if self.settings.data.terminal else {})

    @property
    def condition_names(self) -> tuple[str, str]:
        """The names of labels 0 and 1, as the recordings give them."""
        negative, positive = (
            _format_events({event for trials in self.cohort for event in trials.conditions.get(name, [name])})
            for name in ("congruent", "incongruent")
        )
        return negative, positive

    @property
    def primary_model(self) -> str:
        return self.settings.resolved_primary_model

    @property
    def judged_count(self) -> int:
        """The number of test participants on whom the statistics rest."""
        return sum(len(fold.test) for fold in self.description.folds) - len(self.description.figure_participants)

    @property
    def cross_validated(self) -> bool:
        return len(self.description.folds) > 1

    @property
    def measures(self) -> pd.DataFrame:
        """The main run's rows of the table `measures`, indexed by measure."""
        table = self.tables.get("measures", pd.DataFrame(columns=["parameter", "measure"]))
        return table[table.parameter == ""].set_index("measure")

    @property
    def study_model_decodes(self) -> bool:
        """Whether `STUDY_RUN` is above chance, also given each control, as its claim requires."""
        measures = self.measures.filter(regex="^above_chance", axis="index")
        return len(measures) > 0 and self.judged_count >= MIN_PARTICIPANT_COUNT and bool((measures.low > 0).all())

    @property
    def concludes_on_study_model(self) -> bool:
        """Whether the run is the simulated reproduction, whose result is the balanced accuracy of `STUDY_RUN`."""
        return self.simulated and self.primary_model == STUDY_RUN[0]

    def format_study_accuracy(self, digits: int) -> str:
        accuracy = 50 + self.measures.loc["above_chance"][["mean", "low", "high"]]
        return format_estimate(*accuracy.clip(0, 100), digits=digits, unit="%")

    def get_run_name(self, model: str, window: str) -> str:
        """A model's name in prose, with its window if there are two."""
        return get_model_name(model) + (f" on the {self.window_names[window]}" if self.settings.data.terminal else "")

    def get_run_label(self, model: str, window: str) -> str:
        """The short form of `get_run_name`, for tables and legends."""
        return get_model_name(model) + (f", {window}" if self.settings.data.terminal else "")

    def mark_simulated(self, figure: Figure) -> Figure:
        """Label a figure of simulated data, since its file may be used without the caption."""
        if self.simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", fontsize=8, color=GREY)
        return figure

    def add_figure(self, section: Section, name: str, figure: Figure, caption: str) -> None:
        section.add_figure(name, self.mark_simulated(figure), self.format_caption(caption))

    def format_caption(self, text: str) -> str:
        return f"Simulated data. {text}" if self.simulated else text
