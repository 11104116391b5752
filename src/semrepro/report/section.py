"""A study's part of the report, as plain data. All text stays text: only the page's template makes markup."""

import base64
import io
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from semrepro.report.fonts import apply_fallback_fonts, find_missing_characters
from semrepro.report.style import SEQUENTIAL
from semrepro.text import format_list

DPI = 170
MAX_ROW_COUNT = 500
"""A longer table is truncated, and its caption says so."""

Block = dict[str, Any]


def _format_cell(value: Any) -> str:
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "–" if value is None or value is pd.NA else str(value)


def _format_table(frame: pd.DataFrame) -> Block:
    rows = [[_format_cell(value) for value in row] for row in frame.head(MAX_ROW_COUNT).astype(object).to_numpy()]
    return {"columns": [str(name) for name in frame.columns], "rows": rows}


def _map_to_rgb(values: ArrayLike, low: float, high: float, colormap: str) -> np.ndarray:
    normalized = (np.asarray(values, dtype=float) - low) / ((high - low) or 1)
    return mpl.colormaps[colormap](normalized, bytes=True)[..., :3]


def _make_colour_scale(low: float, high: float, colormap: str) -> Block:
    stops = ["#" + bytes(colour).hex() for colour in _map_to_rgb(np.linspace(low, high, 7), low, high, colormap)]
    return {"low": f"{low:.3g}", "high": f"{high:.3g}", "stops": stops}


def make_heatmap_panel(
    title: str,
    values: ArrayLike,
    rows: Sequence[str],
    columns: Sequence[str],
    low: float = 0,
    high: float = 1,
    colormap: str = SEQUENTIAL,
) -> Block:
    """A slider's panel: a small labelled matrix (rows, columns), with each value shown on hover."""
    cells = [
        [["#" + bytes(colour).hex(), f"{value:.2f}"] for colour, value in zip(row_colours, numbers, strict=True)]
        for row_colours, numbers in zip(_map_to_rgb(values, low, high, colormap), np.asarray(values), strict=True)
    ]
    labels = {"rows": list(map(str, rows)), "columns": list(map(str, columns))}
    return {
        "kind": "heatmap",
        "title": title,
        "cells": cells,
        "scale": _make_colour_scale(low, high, colormap),
        **labels,
    }


def make_image_panel(title: str, values: ArrayLike, low: float, high: float, colormap: str = SEQUENTIAL) -> Block:
    """A slider's panel: a large matrix without labels, with one pixel per value."""
    png = io.BytesIO()
    Image.fromarray(_map_to_rgb(values, low, high, colormap)).quantize(256).save(png, "PNG")
    encoded = base64.b64encode(png.getvalue()).decode()
    return {"kind": "image", "title": title, "png": encoded, "scale": _make_colour_scale(low, high, colormap)}


def make_table_panel(title: str, frame: pd.DataFrame) -> Block:
    """A slider's panel: a small table."""
    return {"kind": "listing", "title": title, **_format_table(frame)}


class Section:
    """Collects a study's blocks in order, and writes their figures into `figure_directory`."""

    def __init__(self, figure_directory: Path) -> None:
        figure_directory.mkdir(parents=True, exist_ok=True)
        self._figure_directory = figure_directory
        self.conclusion: Block = {"sentence": "", "details": [], "user_data": False}
        self.key_figure: Block | None = None
        self.blocks: list[Block] = []
        self.notices: list[str] = []

    def set_conclusion(self, sentence: str, details: Iterable[str] = (), *, user_data: bool = False) -> None:
        """Set the sentence that opens the page and the terminal summary, and the short lines that follow it.

        A study whose conclusion is about `user_data` is shown first.
        """
        self.conclusion = {"sentence": sentence, "details": list(details), "user_data": user_data}

    def set_key_figure(self, name: str, figure: Figure, caption: str) -> None:
        """Set the figure that is shown beside the conclusion. Create it with `style.KEY_SIZE`."""
        self.key_figure = self._save_figure(name, figure, caption)

    def add_heading(self, text: str) -> None:
        self.blocks.append({"kind": "heading", "text": text})

    def add_paragraph(self, text: str) -> None:
        self.blocks.append({"kind": "paragraph", "text": text})

    def add_bullets(self, items: Iterable[str]) -> None:
        self.blocks.append({"kind": "bullets", "items": list(items)})

    def add_copyable(self, text: str, label: str = "") -> None:
        """Text that is ready to paste into a paper, such as an ANOVA or the methods."""
        self.blocks.append({"kind": "copyable", "text": text, "label": label})

    def add_figure(self, name: str, figure: Figure, caption: str) -> None:
        """Show a figure, and save it as `figures/<name>.png` and `.pdf`."""
        self.blocks.append(self._save_figure(name, figure, caption))

    def _save_figure(self, name: str, figure: Figure, caption: str) -> Block:
        missing = find_missing_characters(figure)
        if missing and (unavailable := apply_fallback_fonts(figure, missing)):
            self.notices.append(
                f"The figure '{name}' cannot show {format_list(sorted(unavailable), 5, quoted=True)}. Install a font "
                "for that script, such as Noto Sans, and rerun the study's figures rule with `-- --forcerun RULE`."
            )
            caption += f" {self.notices[-1]}"
        # Lay out once: with a layout engine, even a disabled one, each `savefig` draws the figure twice.
        figure.set_dpi(DPI)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(self._figure_directory / f"{name}.png", dpi=DPI, pil_kwargs={"compress_level": 3})
        # Type 42 keeps the text editable, but embeds only TrueType fonts, which a fallback font need not be.
        with mpl.rc_context({"pdf.fonttype": 3 if missing else 42}):
            figure.savefig(self._figure_directory / f"{name}.pdf", dpi=DPI, metadata={"CreationDate": None})
        return {"kind": "figure", "name": name, "caption": caption, "inches": figure.get_figwidth()}

    def add_table(self, frame: pd.DataFrame, caption: str, *, collapsed: bool = False) -> None:
        """Show a table without its index. Floats get three significant digits; format them first for any other."""
        if len(frame) > MAX_ROW_COUNT:
            caption += f" The first {MAX_ROW_COUNT} of {len(frame):,} rows."
        self.blocks.append({"kind": "table", "caption": caption, "collapsed": collapsed, **_format_table(frame)})

    def add_slider(
        self, label: str, frames: Iterable[tuple[str, list[Block]]], caption: str, *, start: int = 0
    ) -> None:
        """Step through `frames`. Each is its label and its panels, from the `make_*_panel` functions."""
        steps = [{"label": name, "panels": panels} for name, panels in frames]
        self.blocks.append({"kind": "slider", "label": label, "frames": steps, "caption": caption, "start": start})

    def save(self, path: Path) -> None:
        content = {"conclusion": self.conclusion, "key_figure": self.key_figure, "blocks": self.blocks}
        path.write_text(json.dumps(content | {"notices": self.notices}), encoding="utf-8")
