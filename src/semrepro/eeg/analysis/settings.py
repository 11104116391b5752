"""The config keys `eeg.analyses` and `eeg.erp`, and the tables that each analysis writes."""

from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import Field

from semrepro.config.base import Settings
from semrepro.eeg.io.settings import Interval, Names

Analysis = Literal["erp", "time_resolved", "temporal_generalization", "within_participant", "patterns", "power"]
TABLE_NAMES: dict[Analysis, tuple[str, ...]] = {
    "erp": ("erp_amplitudes", "erp_test"),
    "time_resolved": ("time_resolved", "clusters"),
    "temporal_generalization": ("temporal_generalization", "clusters"),
    "within_participant": ("within_scores",),
    "patterns": ("patterns",),
    "power": ("power",),
}
WITHIN_DECODERS = ("lda", "xdawn", "recommended", "time_frequency")
"""The decoders that can be fitted to one participant's few trials."""


class ErpSettings(Settings):
    """The mean amplitude that the paired test compares. Fix it before you see the data."""

    channels: Names = Field(default=["Cz", "CPz", "Pz"], min_length=1)
    """The channels to average; those that the recordings lack are ignored."""
    window: Interval = (0.3, 0.5)
    """[start, end] in seconds from the event, or from the terminal phrase if its onset varies."""


class AnalysisSettings(Settings):
    """The part of the section `eeg` that the analyses read."""

    analyses: list[Analysis] | None = None
    """The analyses beside the main score; null is all that your recordings allow, and none on the simulated cohort."""
    erp: ErpSettings = ErpSettings()
    """The amplitude test."""

    def list_analyses(self, simulated: bool) -> list[Analysis]:
        """The analyses to run, each once and in a fixed order."""
        if self.analyses is None:
            return [] if simulated else list(get_args(Analysis))
        return [name for name in get_args(Analysis) if name in self.analyses]


def list_analysis_tables(analyses: Sequence[Analysis], *among: Analysis) -> list[str]:
    """The tables that those of `analyses` which are `among` the given ones write."""
    return list(dict.fromkeys(table for name in among if name in analyses for table in TABLE_NAMES[name]))


def select_decoders(models: Sequence[str], supported: Sequence[str]) -> list[str]:
    """Those of `models` that an analysis supports, else shrinkage LDA."""
    return [model for model in models if model in supported] or ["lda"]
