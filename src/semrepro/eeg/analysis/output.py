"""Writing an analysis's tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from semrepro.io.frames import save_frame, write_csv


def write_tables(tables: Mapping[str, pd.DataFrame], csv_paths: Sequence[Path], frame_directory: Path) -> None:
    """Write the tables that `csv_paths` name by their stems, and an exact copy of each for later rules."""
    frame_directory.mkdir()
    for path in csv_paths:
        write_csv(tables[path.stem], path)
        save_frame(tables[path.stem], frame_directory / f"{path.stem}.npz")
