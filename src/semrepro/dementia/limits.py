"""The largest problems that are accepted, and the default size of a network."""

import math

from semrepro.errors import InputError

MAX_ITEM_COUNT = 5_000
MAX_CELL_COUNT = 50_000_000
"""Items × features."""
MAX_HIDDEN = 1_024
MAX_SEED_COUNT = 100_000
MAX_EPOCHS = 1_000_000
MAX_LISTED_ROW_COUNT = 1_000_000
"""A table with one row per seed, stage and item lists the seeds that fit in this, as a spreadsheet can open it."""


def check_dataset_size(source: str, item_count: int, feature_count: int, remedy: str) -> None:
    if item_count > MAX_ITEM_COUNT or item_count * feature_count > MAX_CELL_COUNT:
        raise InputError(
            f"{source}: has {item_count:,} items and {feature_count:,} features. The limits are {MAX_ITEM_COUNT:,} "
            f"items and {MAX_CELL_COUNT:,} items × features. {remedy}"
        )


def count_listed_seeds(rows_per_seed: int) -> int:
    return max(1, MAX_LISTED_ROW_COUNT // rows_per_seed)


def get_default_hidden(item_count: int) -> int:
    """2.5 neurons per item, as on the paper's tree, up to 64: the cost of a full atrophy run is cubic in this."""
    return min(math.ceil(2.5 * item_count), 64)
