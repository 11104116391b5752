"""From the simulation jobs' rows to the tables of results."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from semrepro.io.frames import load_frame
from semrepro.perirhinal.scores import Scores
from semrepro.perirhinal.settings import PARTIAL_LESIONS


def load_rows(paths: Iterable[Path]) -> pd.DataFrame:
    """The rows of several simulation jobs, in an order that does not depend on how the seeds were divided."""
    rows = pd.concat(map(load_frame, paths), ignore_index=True)
    order = rows.groupby("experiment", sort=False).ngroup()
    return rows.assign(order=order).sort_values(["order", "seed"], kind="stable").drop(columns="order")


def make_tables(rows: pd.DataFrame, experiments: Mapping[str, Scores], readout: str) -> dict[str, pd.DataFrame]:
    """`scores` and `anova` for the first seed, the same `_all_seeds`, and the selectivity for `interferers`."""
    keys = ["experiment", "seed", "group", "network", "condition"]
    probes = [name for name in experiments["delay"].selectivity if "interferer" in name]
    selectivities = [name for name in experiments["delay"].selectivity if name not in probes]
    scores = rows[[*keys, f"d_{readout}", *selectivities]].rename(columns={f"d_{readout}": "d"})
    # Cowell's lists are separate simulations, not the levels of a factor, and partial lesions reuse the same networks.
    tests = {name: scores.anovas for name, scores in experiments.items() if name not in {"cowell", *PARTIAL_LESIONS}}
    anovas = pd.concat(tests, names=["experiment", None]).reset_index("experiment")
    return {
        "scores": scores[scores["seed"] == 0].drop(columns=["seed", *selectivities]),
        "anova": anovas[anovas["seed"] == 0].drop(columns="seed"),
        "scores_all_seeds": scores,
        "anova_all_seeds": anovas,
        "interferers": rows.dropna(subset=probes, how="all")[[*keys, *probes]],
    }
