"""The results as text for the terminal. The CLI imports this module, so it needs only the standard library."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from semrepro.report.headline import VERDICT_LABELS, format_reversals, format_tally, select_category
from semrepro.text import format_count


def read_sections(paths: Mapping[str, Path]) -> dict[str, dict[str, Any]]:
    """Each study's section.json, with the studies of a user's data first."""
    sections = {study: json.loads(path.read_bytes()) for study, path in paths.items()}
    return dict(sorted(sections.items(), key=lambda item: not item[1]["conclusion"]["user_data"]))


def format_conclusion(study: str, section_path: Path) -> str:
    """One study's conclusion, with each of its details on a further line."""
    return _format_section(study, json.loads(section_path.read_bytes()))


def format_summary(claims: Sequence[Any], section_paths: Mapping[str, Path]) -> str:
    """Each study's conclusion, then the counts of `claims` (rows of claims.csv) and the claims that did not hold."""
    paragraphs = [_format_section(study, section) for study, section in read_sections(section_paths).items()]
    listed_count = 0
    for category in ("user", "headline"):
        if selected := select_category(claims, category):
            lines = [f"{format_tally(claims, category)} {format_reversals(selected)}"]
            lines += [
                f"  {VERDICT_LABELS[claim.verdict]}: {claim.title}. {claim.sensitivity}"
                for claim in selected
                if claim.verdict != "reproduced"
            ]
            paragraphs.append("\n".join(line.rstrip() for line in lines))
            listed_count += len(selected)
    if other_count := len(claims) - listed_count:
        paragraphs.append(f"claims.csv and the report list {format_count(other_count, 'further claim')}.")
    return "\n\n".join(paragraphs) + "\n"


def _format_section(study: str, section: Mapping[str, Any]) -> str:
    conclusion = section["conclusion"]
    return "\n  ".join([f"{study}: {conclusion['sentence']}", *conclusion["details"], *section["notices"][:1]])
