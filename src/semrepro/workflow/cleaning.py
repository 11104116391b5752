"""Deleting the stored steps that the last run did not use, in either format version."""

import shutil
from pathlib import Path

from semrepro.errors import InputError
from semrepro.io.files import PARTIAL_PREFIX, read_json
from semrepro.workflow.layout import CURRENT_STEPS, RECORD, STEPS
from semrepro.workflow.publication import is_contained, remove_empty_directories
from semrepro.workflow.session import acquire_lock

FORMAT_1_RECORDS = ("done.json", "spec.json")


def _read_current_steps(results: Path) -> list[str]:
    if (results / CURRENT_STEPS).exists():
        return read_json(results / CURRENT_STEPS)
    return [step["folder"] for step in read_json(results / "provenance" / "steps.json") if "folder" in step]


def delete_unused_steps(results: Path) -> tuple[int, int]:
    """Delete only files that a step's record lists. Returns the number of steps and of bytes."""
    if not _read_current_steps(results):
        raise InputError(f"{results}: holds no record of a run. Name a results directory with --out, or run again.")
    lock, byte_count = acquire_lock(results), 0
    try:
        record_names = (RECORD, *FORMAT_1_RECORDS)
        stored = {record.parent for name in record_names for record in (results / STEPS).rglob(name)}
        unused = stored - {results / name for name in _read_current_steps(results)}
        for partial in list((results / STEPS).rglob(f"{PARTIAL_PREFIX}*/")):
            shutil.rmtree(partial)
        for directory in unused:
            outputs = [name for record in record_names for name in read_json(directory / record).get("outputs", {})]
            for file in filter(
                Path.is_file, (directory / name for name in (*filter(is_contained, outputs), *record_names))
            ):
                byte_count += file.stat().st_size
                file.unlink()
            parents = [parent for parent in directory.parents if parent.is_relative_to(results / STEPS)]
            remove_empty_directories([*sorted(directory.rglob("*/"), reverse=True), directory, *parents])
    finally:
        lock.release()
    return len(unused), byte_count
