"""The result of a fit, and the sentences that qualify it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from semrepro.text import format_list

MISFIT_ALPHA = 0.05


@dataclass(frozen=True)
class Fit:
    parameters: pd.DataFrame
    """`parameter, estimate, low, high, identifiable`, for the parameters that are not fixed."""
    means: pd.DataFrame
    """`group, condition, observed, fitted`."""
    misfit_p: float
    """The share of bootstrap samples that lie further from the observed means than the fitted means do."""

    def list_warnings(self) -> list[str]:
        """Sentences on a poor fit, and on the parameters that the data cannot identify."""
        warnings = []
        if self.misfit_p < MISFIT_ALPHA:
            warnings.append(
                "No parameters of the model fit the group means within their sampling error (bootstrap p = "
                f"{self.misfit_p:.3f}), so the estimates do not describe these animals."
            )
        if len(names := self.parameters.loc[~self.parameters["identifiable"], "parameter"]):
            warnings.append(f"These fitted parameters are not identifiable from the data: {format_list(names)}.")
        return warnings

    def save(self, path: Path) -> None:
        path.write_text(json.dumps([self.parameters.to_dict("list"), self.means.to_dict("list"), self.misfit_p]))

    @classmethod
    def load(cls, path: Path) -> Self:
        parameters, means, misfit_p = json.loads(path.read_bytes())
        return cls(pd.DataFrame(parameters), pd.DataFrame(means), misfit_p)
