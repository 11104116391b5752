"""The result of a sweep: sweep.csv, and a phase diagram of each study's claims."""

import itertools
import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from semrepro.report.section import Section
from semrepro.report.style import ORANGE, SKY, create_subplots
from semrepro.report.verdicts import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTABLE, REPRODUCED
from semrepro.robustness import GRID, Value, format_value, list_grid_cells
from semrepro.text import format_count, format_series

Axes = Mapping[str, Sequence[Value]]
VERDICT_COLOURS = {REPRODUCED: SKY, INCONCLUSIVE: "#D1D5DB", NOT_REPRODUCED: ORANGE, NOT_TESTABLE: "#FFFFFF"}
MAX_PANEL_COUNT = 12
MAX_TICK_COUNT = 12


def make_sweep_table(claims: pd.DataFrame, robustness: pd.DataFrame, grids: Mapping[str, Axes]) -> pd.DataFrame:
    """One row per testable claim and cell. A cell that gave no evidence, as when training diverges, is not testable."""
    decided = robustness[robustness["parameter"] == GRID]
    tables = []
    for study, axes in grids.items():
        cells = pd.DataFrame([cell.changes | {"value": cell.value} for cell in list_grid_cells(axes)], dtype=object)
        testable = claims.loc[(claims["study"] == study) & (claims["verdict"] != NOT_TESTABLE), ["study", "claim"]]
        tables.append(testable.merge(cells, how="cross").merge(decided, on=["study", "claim", "value"], how="left"))
    parameters = list(dict.fromkeys(name for axes in grids.values() for name in axes))
    table = pd.concat(tables, ignore_index=True).fillna({"verdict": NOT_TESTABLE})
    return table[["study", "claim", *parameters, "verdict", "reproduced"]]


def write_section(section: Section, sweep: pd.DataFrame, claims: pd.DataFrame, grids: Mapping[str, Axes]) -> None:
    section.add_heading("Parameter sweep")
    for study, axes in grids.items():
        about = claims[claims["study"] == study].set_index("claim")
        rows = {str(claim): group for claim, group in sweep[sweep["study"] == study].groupby("claim", sort=False)}
        varying = [claim for claim, group in rows.items() if group["verdict"].nunique() > 1]
        cell_count = format_count(math.prod(map(len, axes.values())), "combination")
        section.add_paragraph(
            f"The {study} claims were decided at {cell_count} of {format_series(axes)}. "
            f"The verdict depends on these settings for {len(varying)} of {len(rows)}. sweep.csv lists every verdict."
        )
        if shown := (varying or list(rows))[:MAX_PANEL_COUNT]:
            figure = draw_phase_diagram({claim: rows[claim] for claim in shown}, about, axes)
            caption = f"The verdict of each {study} claim in each cell. A number is the percentage of seeds that agree."
            section.add_figure(f"sweep_{study}", figure, caption)


def draw_phase_diagram(rows: Mapping[str, pd.DataFrame], about: pd.DataFrame, axes: Axes) -> Figure:
    """One panel per claim. The last setting is on the x axis, and the combinations of the others on the y axis."""
    *y_names, x_name = axes
    y_values, x_values = list(itertools.product(*(axes[name] for name in y_names))), axes[x_name]
    column_count = min(len(rows), 3 if len(x_values) <= 6 else 2)
    row_count = math.ceil(len(rows) / column_count)
    height = 0.5 + row_count * (1.1 + 0.18 * min(len(y_values), MAX_TICK_COUNT))
    figure, panels = create_subplots(row_count, column_count, height=height, squeeze=False)
    for panel, claim in itertools.zip_longest(panels.flat, rows):
        if claim is None:
            panel.remove()
            continue
        by_cell = {tuple(row[name] for name in axes): row for row in rows[claim].to_dict("records")}
        cells = [[by_cell[*y, x] for x in x_values] for y in y_values]
        _draw_cells(panel, cells, show_share=about.loc[claim, "rule"] == "pattern")
        panel.set(title=textwrap.fill(about.loc[claim, "title"], 84 // column_count), xlabel=x_name)
        panel.set_ylabel(", ".join(y_names))
        _set_ticks(panel.xaxis, [format_value(x) for x in x_values])
        _set_ticks(panel.yaxis, [", ".join(map(format_value, y)) for y in y_values])
    legend = [
        Patch(facecolor=colour, edgecolor="grey", label=verdict.replace("_", " ").capitalize())
        for verdict, colour in VERDICT_COLOURS.items()
    ]
    figure.legend(handles=legend, loc="outside upper center", ncols=len(legend))
    return figure


def _draw_cells(panel: Any, cells: list[list[dict[Any, Any]]], *, show_share: bool) -> None:
    codes = np.array([[list(VERDICT_COLOURS).index(cell["verdict"]) for cell in row] for row in cells])
    colormap = ListedColormap(list(VERDICT_COLOURS.values()))
    panel.imshow(codes, cmap=colormap, vmin=-0.5, vmax=len(VERDICT_COLOURS) - 0.5, origin="lower", aspect="auto")
    if show_share and max(codes.shape) <= MAX_TICK_COUNT:
        for y, x in np.ndindex(codes.shape):
            if not math.isnan(share := cells[y][x]["reproduced"]):
                panel.text(x, y, f"{100 * share:.0f}", ha="center", va="center", fontsize=7, in_layout=False)


def _set_ticks(axis: Any, labels: list[str]) -> None:
    step = math.ceil(len(labels) / MAX_TICK_COUNT)
    axis.set_ticks(range(0, len(labels), step), labels[::step], fontsize=8)
