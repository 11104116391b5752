"""Sizes beyond which input is refused."""

MIN_GRID_SIZE = 8
"""Pretraining makes the units of a smaller grid so similar that rounding decides the winner."""
MAX_GRID_SIZE = 1000
MAX_ENCODING_CYCLES = 10_000
MAX_LEVEL_COUNT = 100
MIN_WIDTH = 0.01
MAX_INTERFERER_COUNT = 1_000_000
"""Summed over the conditions of an experiment."""
MAX_NETWORK_COUNT = 1000
MAX_SEED_COUNT = 10_000
MAX_CONDITION_COUNT = 100
MAX_PAIR_COUNT = 10_000
MAX_GROUP_COUNT = 20
MAX_BEHAVIOUR_ROW_COUNT = 200_000
MAX_TABLE_BYTES = 20_000_000
MAX_LESION_FRACTION_COUNT = 20
MAX_SENSITIVITY = 1_000_000
MAX_WEIGHT_BYTES = 16_000_000_000
"""Of a `RecognitionModel` that holds all its networks at once. The workflow holds one layer at a time."""
MAX_FIT_ENCODING_CYCLES = 32
MAX_FIT_INTERFERER_COUNT = 3200
