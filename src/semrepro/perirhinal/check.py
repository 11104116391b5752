"""What `semrepro check` says about the perirhinal study."""

from typing import TYPE_CHECKING

from semrepro.perirhinal.behaviour import read_behaviour
from semrepro.perirhinal.columns import format_names
from semrepro.perirhinal.fit.estimation import describe_design, resolve_fixed
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.stimulus_lists import read_stimuli
from semrepro.text import format_count, format_series

if TYPE_CHECKING:
    from semrepro.config.loader import Config


def describe_input(config: Config) -> list[str]:
    """Read the user's tables, and say what they hold and what will be run."""
    settings = config.perirhinal
    lines = [
        f"{format_count(settings.seeds, 'seed')} of {settings.networks} intact and {settings.networks} lesioned "
        f"networks, with {settings.grid_size} × {settings.grid_size} grids; delays {format_series(settings.delays)}."
    ]
    if settings.lesion_fractions:
        lines.append(f"Partial lesions remove {format_series(settings.lesion_fractions)} of the perirhinal units.")
    if settings.stimuli:
        lists, notes = read_stimuli(settings.stimuli)
        conditions, counts = lists["condition"].unique(), lists["role"].value_counts()
        interferers = f" and {format_count(counts['interferer'], 'interferer')}" if "interferer" in counts else ""
        lines.append(
            f"{settings.stimuli}: {format_count(counts['sample'], 'pair')}{interferers} in "
            f"{format_count(len(conditions), 'list')}: {format_names(conditions)}."
        )
        lines += notes
    if not settings.behaviour:
        return [*lines, "There is no behaviour table, so the claim about animals will not be tested."]
    behaviour = read_behaviour(settings.behaviour, settings.control_group, settings.condition_order, settings.columns)
    lines += [f"{settings.behaviour}:", *behaviour.notes]
    if settings.fit:
        animals = Scores.from_animals(behaviour.cells)
        lines.append(describe_design(animals, resolve_fixed(animals, settings.fit_fixed)))
    return lines
