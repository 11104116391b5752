"""How the study is divided into jobs, and what they cost. The Snakefile imports this, so it imports no NumPy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from semrepro.batching import split_work
from semrepro.dementia.limits import MAX_ITEM_COUNT, get_default_hidden
from semrepro.dementia.settings import DementiaSettings
from semrepro.robustness import GRID, RobustnessSettings, Variation, list_variations

DOSES = (0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200)
"""The epochs of relearning that are tested for an ordered loss."""
THERAPY_RELATIVE_COST = 0.3
MAX_SMALL_TREE_ITEM_COUNT = 100
ASSUMED_NORMS_SHAPE = (500, 2500)
"""Items and features for cost estimates, since planning does not read the table."""


def parse_tree(label: str) -> list[int]:
    """The branching of a variation's tree, such as "3×3"."""
    return [int(count) for count in label.split("×")]


@dataclass(frozen=True)
class Design:
    """The jobs of one config. Each mapping's keys are the wildcard values of one rule."""

    settings: DementiaSettings
    robustness: RobustnessSettings
    seed: int

    @property
    def is_large(self) -> bool:
        return self.settings.data.path is not None or math.prod(self.settings.tree.splits) > MAX_SMALL_TREE_ITEM_COUNT

    @property
    def dose_seed_count(self) -> int:
        return min(self.settings.seeds, self.settings.check_seeds) if self.is_large else self.settings.seeds

    @property
    def variation_seed_count(self) -> int:
        return min(self.dose_seed_count, self.robustness.seeds)

    @property
    def memory_mb(self) -> int:
        return 1200 if self.is_large else 600

    @property
    def error_row_count(self) -> int:
        """An estimate for errors.csv: 8 conditions and 4 levels."""
        return 32 * self.settings.seeds * (self._estimate_shape(None)[2] + 1)

    @cached_property
    def seed_chunks(self) -> dict[str, Sequence[int]]:
        return self._split_seeds(self.settings.seeds)

    @cached_property
    def dose_seed_chunks(self) -> dict[str, Sequence[int]]:
        return self._split_seeds(self.dose_seed_count)

    @cached_property
    def therapy_seed_chunks(self) -> dict[str, Sequence[int]]:
        return self._split_seeds(self.settings.seeds, THERAPY_RELATIVE_COST) if self.settings.therapy else {}

    @cached_property
    def variation_chunks(self) -> dict[str, Sequence[Variation]]:
        variations = list_variations(self._list_options(), self.robustness, self.seed, "dementia")
        if self.robustness.mode == GRID:
            # One job per cell, named by its values, so that a larger grid reuses the finished cells.
            return {variation.value.replace("; ", "+"): [variation] for variation in variations}
        chunks = split_work(variations, self.estimate_variation_seconds(variations))
        return {str(index): chunk for index, chunk in enumerate(chunks)}

    def estimate_seconds(self, seed_count: int, variation: Variation | None = None) -> float:
        """The cost of all conditions: two initial trainings, and six atrophy runs at a mean of half the size."""
        item_count, feature_count, hidden = self._estimate_shape(variation)
        relearn_epochs = (variation.changes if variation else {}).get("relearn_epochs", self.settings.relearn_epochs)
        epochs = 2 * (self.settings.epochs or 2000) + 3 * hidden * relearn_epochs
        operations = epochs * item_count * hidden * min(3 * feature_count, 2 * hidden)
        return seed_count * operations / (7e10 if self.is_large else 1.5e10)

    def estimate_variation_seconds(self, variations: Sequence[Variation]) -> float:
        return sum(self.estimate_seconds(self.variation_seed_count, variation) for variation in variations)

    def _split_seeds(self, seed_count: int, relative_cost: float = 1) -> dict[str, Sequence[int]]:
        chunks = split_work(range(seed_count), relative_cost * self.estimate_seconds(seed_count))
        return {f"{chunk[0]}-{chunk[-1]}": chunk for chunk in chunks}

    def _estimate_shape(self, variation: Variation | None) -> tuple[int, int, int]:
        """The numbers of items, features and hidden neurons."""
        changes = variation.changes if variation else {}
        item_count, feature_count = ASSUMED_NORMS_SHAPE
        if self.settings.data.path is None:
            splits = parse_tree(changes["tree"]) if "tree" in changes else self.settings.tree.splits
            item_count = min(math.prod(splits), MAX_ITEM_COUNT)
            feature_count = 2 * item_count
        hidden = self.settings.hidden or get_default_hidden(item_count)
        if self.robustness.mode == GRID:
            return item_count, feature_count, changes.get("hidden", hidden)
        return item_count, feature_count, math.ceil(hidden * changes.get("hidden", 1))

    def _list_options(self) -> dict[str, list[object]]:
        """The other values of each unstated setting, the most informative first. `hidden` and `rate` are multiples."""
        options: dict[str, Sequence[object]] = {
            "hidden": [0.5, 1.5] if self.is_large else [0.5, 2, 0.4],
            "rate": [0.5, 0.25] if self.is_large else [0.4, 2],
            "initial_scale": [0.01, 0.0001] if self.is_large else [0.1, 0.01, 0.0001],
            "relearn_epochs": [50, 400] if self.is_large else [50, 10, 20, 100, 500],
            "deletion": ["strongest", "weakest", "random"],
            "relu_bias": [True, False],
            "relu_leak": [0.1, 0.0] if self.is_large else [0.01, 0.1, 0.0],
            "naming_threshold": [0.55, 0.2] if self.is_large else [0.55, 0.2, 0.3, 0.45, 0.5, 0.6],
        }
        if self.settings.data.path is None:
            options["tree"] = ["3×3", "2×2", "2×2×2×2", "4×2×2"]
        configured = self.settings.model_dump(exclude={"hidden", "rate"})
        configured["tree"] = "×".join(map(str, self.settings.tree.splits))
        return {name: [value for value in values if value != configured.get(name)] for name, values in options.items()}
