"""The report: one page that contains its own styles, script and figures."""

import base64
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from semrepro.report import headline
from semrepro.report.catalog import Source
from semrepro.report.summary import read_sections
from semrepro.robustness import GRID
from semrepro.stats.apa import format_number


@dataclass(frozen=True)
class SectionFiles:
    """What a `Section` saved."""

    section: Path
    figures: Path


def render_page(
    claims: pd.DataFrame,
    robustness: pd.DataFrame,
    sources: Mapping[str, Source],
    files: Mapping[str, SectionFiles],
    seed: int,
    note: str,
) -> str:
    """The page's HTML. `files` has an entry for each of `sources`, and any other entry becomes a further section."""
    sections = read_sections({name: paths.section for name, paths in files.items()})
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    varied = robustness[robustness.parameter != GRID]  # the sweep has its own section
    variations = {key: list(rows.itertuples()) for key, rows in varied.groupby(["study", "claim"])}
    environment.globals.update(
        headline=headline,
        format_value=_format_value,
        encode_figure=lambda section, name: _encode_figure(files[section].figures / f"{name}.png"),
        list_variations=lambda claim: variations.get((claim.study, claim.claim), []),
    )
    rows = list(claims.itertuples())
    return environment.get_template("page.html").render(
        studies=[_describe_study(name, sources[name], sections[name], rows) for name in sections if name in sources],
        further_sections={name: section["blocks"] for name, section in sections.items() if name not in sources},
        claims=rows,
        seed=seed,
        note=note,
    )


def _describe_study(name: str, source: Source, section: Mapping[str, Any], claims: Sequence[Any]) -> dict[str, Any]:
    """A study's values for the template. `lead_category` is the category of claims that its card counts."""
    study_claims = [claim for claim in claims if claim.study == name]
    candidates = ["user"] if section["conclusion"]["user_data"] else ["headline", "user", "simulated"]
    lead_category = next((category for category in candidates if headline.select_category(study_claims, category)), "")
    title = source.user_title if source.user_title and section["conclusion"]["user_data"] else source.title
    return {
        **section,
        "name": name,
        "title": title,
        "source": source,
        "claims": study_claims,
        "lead_category": lead_category,
    }


def _encode_figure(path: Path) -> dict[str, Any]:
    """A figure's size in pixels, and its PNG in base64. A palette of 256 colours more than halves the page."""
    png = io.BytesIO()
    with Image.open(path) as image:
        indexed = image.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
        # The octree averages white with the lightest greys, which would tint the background.
        indexed.putpalette([255 if level >= 252 else level for level in indexed.getpalette() or []])
        indexed.save(png, "PNG")
        return {"png": base64.b64encode(png.getvalue()).decode(), "width": image.width, "height": image.height}


def _format_value(row: Any, rule: str) -> str:
    """The columns `reproduced`, `low` and `high` of a row, in the unit of its `rule`."""

    def format_scalar(value: float) -> str:
        if rule == "pattern":
            return f"{value:.0%}"
        if abs(value) >= 1000:
            return f"{value:,.0f}"
        return format_number(value, 1 if rule == "difference" or abs(value) >= 100 else 2)

    if rule == "pattern" and math.isnan(row.low):
        return "holds" if row.reproduced else "fails"
    text = format_scalar(row.reproduced) + {"pattern": " of seeds", "difference": " points"}.get(rule, "")
    return text if math.isnan(row.low) else f"{text} [{format_scalar(row.low)},\u00a0{format_scalar(row.high)}]"
