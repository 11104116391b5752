"""Copying stored results to the fixed paths that users read, without losing any file of the user's."""

import contextlib
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock

from semrepro.errors import InputError
from semrepro.io.files import FileCache, read_json, write_atomic, write_json
from semrepro.workflow.layout import (
    DIRECTORY_TIMESTAMP,
    FILE_CACHE,
    FORMAT_VERSION,
    MANIFEST,
    MANIFEST_COPY,
    RECORD,
    STEPS,
)

StoredFiles = dict[str, tuple[Path, str]]
"""A published file's name in the results directory → the stored file and its hash."""


def list_stored_files(source: Path, name: str) -> StoredFiles:
    """The files of the stored output `source`, a file or a directory, when it is published as `name`."""
    return {
        name + file.removeprefix(source.name): (source.parent / file, digest)
        for file, digest in read_json(source.parent / RECORD).get("outputs", {}).items()
        if file.partition("/")[0] == source.name
    }


def is_under(name: str, parents: Iterable[str]) -> bool:
    return any(f"{name}/".startswith(f"{parent}/") for parent in parents)


def is_contained(name: str) -> bool:
    """Whether a listed name stays inside its directory. A results directory may come from somebody else."""
    return not Path(name).is_absolute() and ".." not in Path(name).parts


class Publication:
    """The published files of one results directory. Both format versions list them in the same manifest."""

    def __init__(self, results: Path, file_cache: FileCache) -> None:
        self._results, self._file_cache = results, file_cache
        self.files: dict[str, str] = {}
        """The name and hash of each file that semrepro has published."""
        self._read_manifest()

    def _read_manifest(self) -> None:
        for name in (MANIFEST, MANIFEST_COPY):
            manifest = read_json(self._results / name)
            if (version := manifest.get("format_version", FORMAT_VERSION)) > FORMAT_VERSION:
                raise InputError(
                    f"{self._results}: has format version {version}, but this semrepro reads versions up to "
                    f"{FORMAT_VERSION}. Upgrade semrepro, or choose another directory with --out."
                )
            self.files |= {file: digest for file, digest in manifest.get("files", {}).items() if is_contained(file)}

    def is_current(self, name: str, expected: StoredFiles) -> bool:
        """Whether exactly the `expected` files are published at or under `name`."""
        digests = {file: digest for file, (_, digest) in expected.items()}
        listed = {file: digest for file, digest in self.files.items() if is_under(file, [name])}
        return listed == digests and all(self._get_digest(file) == digest for file, digest in digests.items())

    def publish(self, names: list[str], expected: StoredFiles) -> list[str]:
        """Make the files at or under `names` the `expected` ones. Returns a note for each file that was renamed."""
        with self._edit_manifest():
            notes = self._remove_outdated([file for file in self.files if is_under(file, names)], expected)
            # Listed before they are written, so that after a crash they are still known as published.
            for file, (_, digest) in expected.items():
                if self._get_digest(file) != digest:
                    notes += self._remove_file(file)
                self.files[file] = digest
        for file, (source, digest) in expected.items():
            content = source.read_bytes()
            if hashlib.sha256(content).hexdigest() != digest:
                raise InputError(f"{source}: is damaged. Run the same command again to rebuild it.")
            write_atomic(self._results / file, content)
        return notes

    def remove_outdated(self, expected: StoredFiles) -> list[str]:
        """Remove each published file that is not `expected`. Returns a note for each file that was renamed instead."""
        with self._edit_manifest():
            return self._remove_outdated(list(self.files), expected)

    @contextlib.contextmanager
    def _edit_manifest(self) -> Iterator[None]:
        # Several export jobs can run at once.
        with FileLock(self._results / STEPS / "manifest.lock"):
            self.files = {}
            self._read_manifest()
            yield
            manifest = {"format_version": FORMAT_VERSION, "files": dict(sorted(self.files.items()))}
            for name in (MANIFEST_COPY, MANIFEST):
                write_json(self._results / name, manifest)

    def _get_digest(self, name: str) -> str | None:
        return self._file_cache.get_sha256(self._results / name)

    def _remove_outdated(self, names: list[str], expected: Mapping[str, tuple[Path, str]]) -> list[str]:
        outdated = [name for name in names if name not in expected or self._get_digest(name) != expected[name][1]]
        return [note for name in outdated for note in self._remove_file(name)]

    def _remove_file(self, name: str) -> list[str]:
        """Delete a file that is as semrepro wrote it, and rename any other."""
        file, digest, published_digest = self._results / name, self._get_digest(name), self.files.pop(name, None)
        if digest not in (None, published_digest):
            candidates = (file.with_stem(f"{file.stem}.yours-{number}") for number in itertools.count(1))
            renamed = file.rename(next(candidate for candidate in candidates if not candidate.exists()))
            return [f"{file} is not as semrepro wrote it, so it is kept as {renamed.name}."]
        if digest:
            file.unlink()
            remove_empty_directories(self._results / parent for parent in Path(name).parents[:-1])
        return []


def export_files(results: Path, sources: Iterable[str], outputs: Iterable[str]) -> list[str]:
    """Publish each stored output of `sources` at the one of `outputs` that has its base name. Returns notes."""
    names = {Path(output).name: Path(output).relative_to(results).as_posix() for output in outputs}
    expected: StoredFiles = {}
    for source in map(Path, sources):
        if source.is_relative_to(results / STEPS):
            expected |= list_stored_files(source, names[source.name])
            if source.is_dir():  # it may be empty
                (results / names[source.name]).mkdir(parents=True, exist_ok=True)
    return Publication(results, FileCache(results / FILE_CACHE)).publish(list(names.values()), expected)


def remove_empty_directories(directories: Iterable[Path]) -> None:
    """Remove each of `directories` that holds nothing but Snakemake's timestamp."""
    for directory in directories:
        with contextlib.suppress(OSError):
            if all(child.name == DIRECTORY_TIMESTAMP for child in directory.iterdir()):
                (directory / DIRECTORY_TIMESTAMP).unlink(missing_ok=True)
                directory.rmdir()
