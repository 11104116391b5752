"""What the export rules publish, and which published files the current config no longer gives."""

import contextlib
import os
import tempfile
import time
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.io import directory, report
from snakemake.ioflags import update

from semrepro.config.loader import STUDIES
from semrepro.errors import InputError
from semrepro.workflow.keys import flatten_paths
from semrepro.workflow.layout import STEPS
from semrepro.workflow.publication import Publication, StoredFiles, is_under, list_stored_files
from semrepro.workflow.steps import InputFunction, Step, StepIndex

PROVENANCE = "provenance"


class Exports:
    """The export rules of one run. `studies` are those that the config selects."""

    def __init__(self, index: StepIndex, studies: Iterable[str]) -> None:
        self._index, self._results = index, index.results
        self._other_studies = [study for study in STUDIES if study not in studies]
        self._sources: list[tuple[str, InputFunction]] = []
        self._output_names: list[str] = []

    def published(self, parent: str, *names: str) -> list[str]:
        """The outputs of an export rule. A name that ends in a slash is a directory."""
        self._output_names += [Path(parent, name).as_posix() for name in names]
        return [_flag_output(str(self._results / parent / name), name, parent or "Summary") for name in names]

    def export_to(self, parent: str, *sources: InputFunction) -> InputFunction:
        """The input of an export rule: the stored outputs that it publishes in `parent`, under their base names."""
        self._sources += [(parent, source) for source in sources]

        def get_paths(wildcards: Any) -> list[Any]:
            paths = flatten_paths(source(wildcards) for source in sources)
            stale = [name for name, path in _name_sources(parent, paths).items() if self._is_stale(name, Path(path))]
            return paths + ([self._create_newer_file(stale)] if stale else [])

        return get_paths

    @cached_property
    def _publication(self) -> Publication:
        return Publication(self._results, self._index.identifier.file_cache)

    def _is_stale(self, name: str, source: Path) -> bool:
        return (self._results / name).exists() and not (
            source.exists() and self._publication.is_current(name, list_stored_files(source, name))
        )

    @cached_property
    def _trigger_directory(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="semrepro-")

    def _create_newer_file(self, names: list[str]) -> str:
        """A temporary input that makes Snakemake rerun an export whose outputs exist with other content.

        Its other triggers compare with `.snakemake/`, which may be lost, or belong to another working directory.
        """
        path = Path(self._trigger_directory.name, f"outdated-{names[0].replace('/', '-')}")
        path.touch()
        newest = max(time.time(), *((self._results / name).stat().st_mtime + 0.01 for name in names))
        os.utime(path, (newest, newest))
        return str(path)

    def _list_sources(self, include: Iterable[str] = ("",), exclude: Iterable[str] = ()) -> dict[str, str]:
        """Published name → stored path, for the exports under `include` ("" is all) and not under `exclude`."""
        return {
            name: path
            for parent, source in self._sources
            if ("" in include or is_under(parent, include)) and not is_under(parent, exclude)
            for name, path in _name_sources(parent, source(SimpleNamespace())).items()
        }

    @cached_property
    def _selected_sources(self) -> dict[str, str]:
        return self._list_sources(exclude=[PROVENANCE, *self._other_studies])

    @cached_property
    def _retained_sources(self) -> dict[str, str]:
        """A study that was not selected stays published for as long as this config would give the same files."""
        retained: dict[str, str] = {}
        for study in self._list_published_studies():
            with contextlib.suppress(InputError):
                sources = self._list_sources(include=[study])
                retained |= sources if all(Path(path).exists() for path in sources.values()) else {}
        return retained

    def _list_published_studies(self) -> list[str]:
        return [study for study in self._other_studies if any(is_under(n, [study]) for n in self._publication.files)]

    def list_steps(self, *, include_retained: bool = False) -> list[Step]:
        """The steps behind the selected studies and the report and, optionally, behind the other published studies."""
        sources = self._selected_sources | (self._retained_sources if include_retained else {})
        return self._index.collect_steps(sources.values())

    def list_all_steps(self) -> list[Step]:
        """Those of `list_steps`, and the provenance's own."""
        provenance = self._index.collect_steps(self._list_sources(include=[PROVENANCE]).values())
        return list(dict.fromkeys([*self.list_steps(include_retained=True), *provenance]))

    def check_inputs(self) -> None:
        """Raise `InputError` for an unreadable input, or for one that the run would overwrite or remove."""
        self.list_all_steps()
        reserved = {(self._results / name).resolve() for name in (STEPS, *self._output_names, *self._publication.files)}
        for name in self._index.identifier.user_files:
            path = Path(name).resolve()
            if not reserved.isdisjoint([path, *path.parents]):
                raise InputError(
                    f"{name}: is an input, but semrepro writes its results to that path. "
                    "Move the file, or choose another directory with --out."
                )

    def remove_outdated(self) -> list[str]:
        """Remove the published files that this config does not give. Returns notes for the user."""
        sources = self._selected_sources | self._retained_sources | self._list_sources(include=[PROVENANCE])
        expected: StoredFiles = {}
        for name, path in sources.items():
            expected |= list_stored_files(Path(path), name) if Path(path).exists() else {}
        notes = [
            f"The earlier {study} results do not match this config and code, and are no longer shown. "
            f"They stay in {STEPS}/ until `semrepro clean`."
            for study in self._list_published_studies()
            if not any(is_under(name, [study]) for name in expected)
        ]
        return notes + self._publication.remove_outdated(expected)


def _flag_output(path: str, name: str, category: str) -> str:
    output = directory(path) if name.endswith("/") else path
    if name == "figures/":
        output = report(output, patterns=["{name}.png"], category=category, labels={"figure": "{name}"})
    elif name in ("report.html", "claims.csv"):
        output = report(output, category=category, labels={"file": name})
    # Without `update`, Snakemake would delete a user's edited copy before the job starts.
    return update(output)


def _name_sources(parent: str, paths: Any) -> dict[str, str]:
    return {Path(parent, Path(path).name).as_posix(): path for path in flatten_paths(paths)}
