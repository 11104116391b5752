"""The starter config and the reference page, both written from the typed settings."""

import json
import textwrap
from collections.abc import Iterator

from semrepro.config.base import Settings, get_section_model
from semrepro.config.loader import Config

STARTER_HEADER = """\
# A semrepro config. Each line that starts with "# key:" shows a default: remove the "# " to change it.
# Paths are relative to this file.
#
#   semrepro check --config config.yaml
#   semrepro run --config config.yaml
"""
PAGE_HEADER = """\
# Configuration

A run reads `config/config.yaml`, then each `--config` in order. Sections merge, and a later value or list replaces an
earlier one. A path is relative to the file that holds it. All of it is checked before any job runs.
`semrepro init DIR` writes these keys as a commented file, and with `--study` a short config for one study.

| Preset | Does |
|---|---|
| `quick` | Runs every rule at small sizes. It drops none of your data. |
| `robustness` | Draws the unstated settings jointly, for a cluster. |

`python -m semrepro.config_reference > docs/configuration.md` writes this page from the typed settings.
"""


def _list_entries(model: type[Settings]) -> Iterator[tuple[str, str, type[Settings] | str]]:
    """Each key with its description, and its section or its default as YAML."""
    defaults = model().model_dump(mode="json")
    for key, field in model.model_fields.items():
        description = " ".join((field.description or "").split())
        yield key, description, get_section_model(field) or json.dumps(defaults[key], ensure_ascii=False)


def _format_starter_lines(model: type[Settings], indent: str) -> Iterator[str]:
    for key, description, value in _list_entries(model):
        yield ""
        yield from textwrap.wrap(description, 110, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## ")
        if isinstance(value, str):
            yield f"{indent}# {key}: {value}"
        else:
            yield f"{indent}{key}:"
            yield from _format_starter_lines(value, indent + "  ")


def format_starter_config() -> str:
    """Every setting at its default, commented out so that it overrides no preset."""
    return STARTER_HEADER + "\n".join(_format_starter_lines(Config, "")) + "\n"


def _format_page_lines(model: type[Settings], path: str, about: str) -> Iterator[str]:
    entries = list(_list_entries(model))
    yield from ["", f"## `{path[:-1]}`", "", about] if path else ["", "## Top level"]
    yield from ["", "| Key | Default | Meaning |", "|---|---|---|"]
    for key, description, value in entries:
        if isinstance(value, str):
            yield f"| `{key}` | `{value}` | {description.replace('|', '&#124;')} |"
    for key, description, value in entries:
        if not isinstance(value, str):
            yield from _format_page_lines(value, f"{path}{key}.", description)


def format_reference_page() -> str:
    """docs/configuration.md."""
    return PAGE_HEADER + "\n".join(_format_page_lines(Config, "", "")) + "\n"


if __name__ == "__main__":
    print(format_reference_page(), end="")
