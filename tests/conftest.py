import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The directory of real public data."""
    directory = os.environ.get("SEMREPRO_REFERENCE_DATA")
    if not directory:
        pytest.skip("SEMREPRO_REFERENCE_DATA does not name the directory of real public data")
    return Path(directory).resolve()
