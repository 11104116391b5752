"""Phrases and tables that summarise an experiment's scores."""

import pandas as pd

from semrepro.perirhinal.report.figures import FACTORS
from semrepro.perirhinal.scores import Scores
from semrepro.stats.apa import format_anova, format_number


def format_d(value: float) -> str:
    return format_number(value, 2)


def describe_error_bars(scores: Scores) -> str:
    if len(scores.d) == 1:
        return "Points are means over the networks of a single seed, so there are no intervals."
    return f"Points are means over {len(scores.d)} seeds, and bars are their 95% intervals, which a point may hide."


def describe_deficit(scores: Scores, easiest: str, hardest: str) -> str:
    """A predicate that gives the difference between the groups in the first and last conditions."""
    first, *_, last = scores.deficit.mean(axis=0)
    return f"is {format_d(first)} {easiest} and {format_d(last)} {hardest}"


def describe_anova(scores: Scores, factor: str) -> str:
    """The first seed's ANOVA in APA form."""
    names = {"group": "Group", "condition": factor, "interaction": f"Group × {factor}"}
    rows = scores.anovas[scores.anovas["seed"] == 0].to_dict("records")
    return " ".join(f"{names[row['effect']]}: {format_anova(row)}." for row in rows)


def make_means_table(scores: Scores, factor: str) -> pd.DataFrame:
    intact, lesioned = scores.compute_means().mean(axis=0)
    columns = {"Intact d": intact, "Lesioned d": lesioned, "Difference": intact - lesioned}
    texts = {name: [format_d(value) for value in values] for name, values in columns.items()}
    return pd.DataFrame({FACTORS[factor]: scores.conditions, **texts})
