"""The typed config from Snakemake's `config`, whether it comes from files, the launcher or an importing workflow."""

import base64
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from semrepro.config.loader import Config, load_config
from semrepro.errors import InputError

NON_SETTINGS = ("results", "pathvars")
ESTIMATE_ONLY = "semrepro_estimate_only"
"""A key that the launcher adds to Snakemake's config when it needs only the list of jobs."""


def encode_config(config: Config, results: Path) -> str:
    """The value of `--config encoded=...`. Snakemake would retype plain values, and reread files on each node."""
    return base64.b64encode(json.dumps([config.model_dump(mode="json"), str(results)]).encode()).decode()


def read_snakemake_config(config: dict[str, Any], config_files: Iterable[str | Path]) -> tuple[Config, str]:
    """The settings and the results directory.

    Snakemake has merged `config_files` into `config`, but forgets where relative paths count from, and reads the event
    code 010 as 8. So the files that `config` stems from are read again, and only its other values are used as they are.
    """
    if "encoded" in config:
        values, results = json.loads(base64.b64decode(config["encoded"]))
        settings = Config.model_validate(values)
    else:
        files, overrides = [], {key: value for key, value in config.items() if key not in NON_SETTINGS}
        for file in config_files:
            values = yaml.safe_load(Path(file).read_bytes()) or {}
            if _has_keys(config, values):  # else it configures an importing workflow
                files.append(file)
                overrides = _subtract(overrides, values)
        settings, results = load_config(files, overrides, ignored_keys=NON_SETTINGS), config.get("results", "results")
    if any(character in str(results) for character in "{}<>"):
        raise InputError(f"{results}: Snakemake reads braces and angle brackets as variables. Choose another path.")
    return settings, str(Path(str(results)))


def _has_keys(config: Any, values: Any) -> bool:
    if not isinstance(config, dict) or not isinstance(values, dict):
        return True
    return all(key in config and _has_keys(config[key], value) for key, value in values.items())


def _subtract(config: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """`config` without the entries that `values` holds too."""
    return {
        key: _subtract(value, values[key]) if isinstance(value, dict) and isinstance(values.get(key), dict) else value
        for key, value in config.items()
        if key not in values or values[key] != value
    }
