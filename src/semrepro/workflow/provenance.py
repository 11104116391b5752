"""The record of what made a results directory."""

import hashlib
import json
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

from semrepro.bundled_files import ROOT
from semrepro.io.files import read_json
from semrepro.workflow.layout import RECORD


def _find_commit() -> str | None:
    if not (ROOT / ".git").exists():
        origin = metadata.distribution("semrepro").read_text("direct_url.json") or "{}"
        return json.loads(origin).get("vcs_info", {}).get("commit_id")
    try:
        command = ["git", "--no-optional-locks", "-C", str(ROOT), "describe", "--always", "--dirty", "--abbrev=40"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except OSError, subprocess.CalledProcessError:
        return None


def describe_steps(results: Path, directories: list[str]) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The content of steps.json and of versions.json, from the records in these directories."""
    records = {name: record for name in directories if (record := read_json(results / name / RECORD))}
    steps: list[dict[str, Any]] = [
        {"rule": record["identity"]["rule"], "name": " ".join(record["identity"]["wildcards"].values())}
        | {"directory": name}
        | {field: record[field] for field in ("seconds", "peak_memory_mb", "versions", "notices")}
        for name, record in records.items()
    ]
    code = sorted({source for record in records.values() for source in record["identity"]["code"]})
    versions = {name: metadata.version(name) for name in ("semrepro", "snakemake")}
    versions |= {"commit": commit} if (commit := _find_commit()) else {}
    versions["code_sha256"] = hashlib.sha256("".join(code).encode()).hexdigest()
    for library in sorted({library for step in steps for library in step["versions"]}):
        versions[library] = ", ".join(sorted({step["versions"].get(library) for step in steps} - {None}))
    return steps, versions
