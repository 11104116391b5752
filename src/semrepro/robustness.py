"""The variations of a study's settings under which its claims are decided again."""

import itertools
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from semrepro.config.base import Settings
from semrepro.seeds import derive_seed

GRID = "grid"
"""The `parameter` of a sweep's variations."""
MAX_CELL_COUNT = 10_000
Value = bool | int | float | str


class RobustnessSettings(Settings):
    """How each claim is decided again as the settings that its source leaves unstated vary."""

    mode: Literal["single", "joint", "grid", "off"] = "single"
    """single varies one setting at a time; joint draws all of them together; grid runs every combination of
    `parameters`; off varies nothing."""
    values: int | None = Field(default=None, ge=1)
    """The most values that single tries for a setting; null tries them all."""
    samples: int = Field(default=100, ge=1, le=10_000)
    """The number of draws per study in joint mode."""
    seeds: int = Field(default=40, ge=1, le=10_000)
    """The most seeds that a variation of dementia or perirhinal gets."""
    parameters: dict[str, dict[str, Annotated[list[Value], Field(min_length=1)]]] = Field(default={})
    """The grid, by study and setting, such as {dementia: {hidden: [8, 20], relearn_epochs: [0, 20, 200]}}."""

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if self.mode == GRID and not any(self.parameters.values()):
            raise ValueError("mode is grid, so list the values to combine, as in parameters: {dementia: {hidden: [8]}}")
        if self.mode not in (GRID, "off") and self.parameters:
            raise ValueError("parameters are only used by a sweep. Add mode: grid")
        cell_count = sum(math.prod(map(len, axes.values())) for axes in self.parameters.values())
        if cell_count > MAX_CELL_COUNT:
            raise ValueError(f"the grid has {cell_count:,} cells, and the limit is {MAX_CELL_COUNT:,}")
        return self


@dataclass(frozen=True)
class Variation:
    """One departure from the configured settings, with its `parameter` and `value` in robustness.csv."""

    parameter: str
    value: str
    changes: dict[str, Any]


def format_value(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def format_changes(changes: Mapping[str, object]) -> str:
    """The label of a variation of several settings: "hidden=8; rate=0.05"."""
    return "; ".join(f"{name}={format_value(value)}" for name, value in changes.items())


def list_grid_cells(axes: Mapping[str, Sequence[Value]]) -> list[Variation]:
    """Every combination of the values in `axes`. A cell does not depend on the order of the settings."""
    names = sorted(axes)
    cells = (dict(zip(names, values, strict=True)) for values in itertools.product(*(axes[name] for name in names)))
    return [Variation(GRID, format_changes(changes), changes) for changes in cells if changes]


def list_variations(
    options: Mapping[str, Sequence[Any]], settings: RobustnessSettings, seed: int, study: str = ""
) -> list[Variation]:
    """The variations of `study`. `options` lists the values of each unstated setting, without the configured one."""
    if settings.mode == "off":
        return []
    if settings.mode == GRID:
        return list_grid_cells(settings.parameters.get(study, {}))
    if settings.mode == "single":
        return [
            Variation(name, format_value(value), {name: value})
            for name, values in options.items()
            for value in values[: settings.values]
        ]
    drawn = {}
    for sample in range(settings.samples):
        changes = {}
        for name, values in options.items():
            # The index past the end keeps the configured value.
            index = random.Random(derive_seed(seed, "robustness", sample, name)).randrange(len(values) + 1)
            if index < len(values):
                changes[name] = values[index]
        if label := format_changes(changes):
            drawn[label] = Variation("joint", label, changes)
    return list(drawn.values())
