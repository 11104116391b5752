"""Why Snakemake would run each job, from the difference between its identity and that of an earlier job."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from semrepro.io.files import read_json
from semrepro.text import format_count, format_list
from semrepro.workflow.keys import Identity, flatten_paths
from semrepro.workflow.layout import CURRENT_STEPS, RECORD
from semrepro.workflow.steps import Step

LIST_LIMIT = 3


def explain_steps(steps: list[Step], results: Path) -> list[str]:
    """One line per rule and reason."""
    last_used = {results / name for name in read_json(results / CURRENT_STEPS)}
    labels: dict[tuple[str, str], list[str]] = {}
    for step in steps:
        label = " ".join(step.identity["wildcards"].values())
        labels.setdefault((step.identity["rule"], _find_reason(step, last_used)), []).extend(filter(None, [label]))
    return [
        f"{format_count(len(steps), 'step')} would run:",
        *(
            f"  {rule}{f' ({format_list(names, LIST_LIMIT)})' if names else ''}: {reason}"
            for (rule, reason), names in labels.items()
        ),
    ]


def _find_reason(step: Step, last_used: set[Path]) -> str:
    if step.is_complete():
        return "it is forced, or a step that it reads runs again"
    records = step.directory.parent.glob(f"*/{RECORD}")
    latest = max(records, key=lambda record: (record.parent in last_used, record.stat().st_mtime), default=None)
    if latest is None:
        return "not run before"
    old, new = read_json(latest).get("identity", step.identity), step.identity
    changed_inputs = _list_inputs(old) ^ _list_inputs(new)
    changes = {
        "the code in {} changed": {source.rpartition(":")[0] for source in set(old["code"]) ^ set(new["code"])},
        "the content of {} changed": {name.rpartition(":")[0] for name in changed_inputs if "/" not in name},
        "the setting {} changed": set(_list_changed_settings(old["params"], new["params"])),
        "it reads other results of {}": {name.partition("/")[0] for name in changed_inputs if "/" in name},
    }
    reasons = [text.format(format_list(sorted(names), LIST_LIMIT)) for text, names in changes.items() if names]
    return "; ".join(reasons) or "one of its outputs is missing or damaged"


def _list_inputs(identity: Identity) -> set[str]:
    return set(flatten_paths(identity["inputs"].values()))


def _list_changed_settings(old: Any, new: Any, name: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _list_changed_settings(old.get(key), new.get(key), key)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for old_item, new_item in zip(old, new, strict=True):
            yield from _list_changed_settings(old_item, new_item, name)
    elif old != new:
        yield name
