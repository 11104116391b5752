"""The style of all figures. Its colours (Okabe & Ito's, and viridis) are safe for colour-blind readers."""

from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, VERMILION, SKY, PINK, YELLOW, BLACK = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
    "#F0E442",
    "#000000",
)
GREY = "#6B7280"
SERIES_COLOURS = (*PALETTE[:6], BLACK, GREY)
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"
WIDTH = 8.0
"""Width in inches of a figure that fills the page."""
KEY_SIZE: dict[str, Any] = {"width": 4.2, "height": 2.6}
"""Keywords of `create_subplots` for a key figure, which must be legible on a phone."""

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=SERIES_COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        # An automatic title position measures every tick label again at each draw.
        "axes.titley": 1.0,
        "font.size": 9.5,
        "image.cmap": SEQUENTIAL,
        "legend.fontsize": 9,
        "legend.frameon": False,
        # Users' names may hold dollar signs.
        "text.parse_math": False,
    }
)


def create_subplots(
    row_count: int = 1, column_count: int = 1, *, width: float = WIDTH, height: float = 3.2, **options: Any
) -> Any:
    """(figure, axes) as from `pyplot.subplots`, with sizes in inches, and without pyplot's slow import."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(row_count, column_count, **options)
