"""Finds the unstated settings under which a verdict changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from semrepro.report.verdicts import INCONCLUSIVE, NOT_REPRODUCED, REPRODUCED, Decision


class Variant(NamedTuple):
    """A claim's decision in one variation."""

    parameter: str
    value: str
    decision: Decision


@dataclass(frozen=True)
class Sensitivity:
    sensitivity: str
    """One sentence for each other verdict that a variation gives, with the settings that give it."""
    reversed_by: str
    """The settings that exchange reproduced and not reproduced, separated by semicolons."""


def assess_sensitivity(verdict: str, variants: Sequence[Variant], unstated: Mapping[str, str]) -> Sensitivity:
    """Compare `verdict` with its `variants`. `unstated` maps the parameters that count to their labels."""
    draws = [variant for variant in variants if variant.parameter == "joint"]
    sentences, reversing_labels = [], list[str]()
    for other in (REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE):
        changed = [variant for variant in variants if variant.decision.verdict == other != verdict]
        if draws:
            prefix = f"in {len(changed)} of {len(draws)} joint draws, most often with"
            settings = _find_most_associated(changed, draws, unstated)
        else:
            prefix, settings = "with", [variant[:2] for variant in changed if variant.parameter in unstated]
        values: dict[str, list[str]] = {}
        for parameter, value in settings:
            values.setdefault(unstated[parameter], []).append(value)
        if values:
            listed = ", or with ".join(f"{label} = {' or '.join(values[label])}" for label in values)
            sentences.append(f"It is {other.replace('_', ' ')} {prefix} {listed}.")
        if INCONCLUSIVE not in (verdict, other):
            reversing_labels += values
    return Sensitivity(" ".join(sentences), "; ".join(reversing_labels))


def _parse_settings(variant: Variant) -> list[tuple[str, str]]:
    """The (parameter, value) pairs of a joint draw, whose value reads "hidden=8; rate=0.02"."""
    return [part.partition("=")[::2] for part in variant.value.split("; ")]


def _find_most_associated(
    changed: Sequence[Variant], draws: Sequence[Variant], unstated: Mapping[str, str]
) -> list[tuple[str, str]]:
    """The (parameter, value) whose draws are most often among `changed`, or nothing if none is."""
    changed_settings, all_settings = (
        [setting for variant in variants for setting in _parse_settings(variant) if setting[0] in unstated]
        for variants in (changed, draws)
    )
    # The added 1 keeps a value that was drawn once from outranking one that changes the verdict every time.
    rates = {
        setting: changed_settings.count(setting) / (all_settings.count(setting) + 1) for setting in changed_settings
    }
    return sorted(rates, key=rates.__getitem__, reverse=True)[:1]
